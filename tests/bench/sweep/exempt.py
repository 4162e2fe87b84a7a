"""The public names that have no row, and why. `*` is a wildcard, and a header means all of it."""

EXEMPT = {
    "make or describe a view, and touch no element": """
        views.hpp wrap.hpp dlpack.hpp eigen.hpp unstack split array_split matrix_transpose ix_
        vector_along_dimension shares_memory NDArray::operator() NDArray::reshape_view
        NDArray::permute NDArray::transpose NDArray::read_only NDArray::slice
        NDArray::tensor*_along_dimension sparse::C??::with_values""",
    "make a handle, or say what it holds": """
        empty empty_like scalar NDArray::*NDArray NDArray::shape NDArray::strides NDArray::rank
        NDArray::size NDArray::dtype NDArray::is_* NDArray::data NDArray::device
        sparse::C??::operator= sparse::C??::shape sparse::C??::rank sparse::C??::dtype
        sparse::C??::nnz sparse::C??::values sparse::Coo::indices sparse::Csr::columns
        sparse::Csr::pointers""",
    "are arguments, lists and iterators": """
        shape.hpp dtype.hpp subscript.hpp scalar.hpp half.hpp array_list.hpp ndindex.hpp
        typed_view.hpp Tensors::* Operand::* Destination* Selector::* PadWidths::* Quantiles::*
        linalg::NormOrder::* NDArray::begin NDArray::end NDArray::Iterator::*""",
    "work on a few numbers, whatever the size of the arrays": """
        Blas::rotg Blas::rotmg NDArray::operator?[bT]* sparse::C??::at fft::next_fast_len
        result_type""",
    "are settings": """
        backend.hpp memory.hpp simd.hpp Blas::Blas Blas::backend Blas::vendor Blas::num_threads
        Lapack::Lapack Lapack::backend Random::Random Random::seed Random::spawn Random::*position
        Random::initial_seed Random::stream default_random""",
    "read and write files and text, which have a benchmark of their own": """
        csv.hpp mtx.hpp npy.hpp print.hpp fmt.hpp table.hpp safetensors.hpp""",
    "need several processes, and have a benchmark of their own": "mpi/*.hpp",
    "move an array between devices": "NDArray::to NDArray::to_host",
    "are timed by the rows of the functions that they serve or forward to": """
        factory.hpp Fused::* Vectorized::* Selection::Selection""",
    "run other operations, and have a benchmark of their own": "gradients.hpp",
    "are for the authors of backends, plugins and tests": "abi/*.hpp sdk/*.hpp testing.hpp",
}
