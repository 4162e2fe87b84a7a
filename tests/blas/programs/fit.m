% The second differences of n points have known eigenvalues, and a known determinant and inverse.
n = 200;
a = toeplitz([2, -1, zeros(1, n - 2)]);
[i, j] = ndgrid(1:n);
inverse = min(i, j) .* (n + 1 - max(i, j)) / (n + 1);
values = 2 - 2 * cos((1:n)' * pi / (n + 1));
assert(a * inverse, eye(n), 1e-10);
assert(inv(a), inverse, 1e-9);
assert(det(a), n + 1, 1e-8);
assert(eig(a), values, 1e-12);
assert(svd(a * 1i), flip(values), 1e-12);
assert(dot([1 + 2i, 3], [1i, 2]), 8 + 1i);
assert(single(a) \ single(a * ones(n, 1)), ones(n, 1, "single"), 1e-2);
