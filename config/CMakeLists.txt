# The installed configuration lies beside the backends, where the library looks for it.
ndx_add_module_file(ndx.json)
ndx_add_module_file(ndx.schema.json)
