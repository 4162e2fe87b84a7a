// The ways to a Blas and a Lapack.
#include "ndx/factory.hpp"
#include "ndx/lapack.hpp"

namespace ndx {

Blas Backend::blas() const { return Blas(*this); }
Lapack Backend::lapack() const { return Lapack(*this); }
Blas NDArrayFactory::blas() const { return Blas(backend_ ? *backend_ : backend()); }
Lapack NDArrayFactory::lapack() const { return Lapack(blas().backend()); }

}  // namespace ndx
