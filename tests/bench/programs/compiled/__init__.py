"""Some of the programs, as the users of each compiler would write them."""
