# The second differences of n points have known eigenvalues, and a known determinant and inverse.
n <- 200
a <- toeplitz(c(2, -1, rep(0, n - 2)))
inverse <- outer(1:n, 1:n, function(i, j) pmin(i, j) * (n + 1 - pmax(i, j)) / (n + 1))
values <- 2 - 2 * cos((n:1) * pi / (n + 1))
stopifnot(
  isTRUE(all.equal(a %*% inverse, diag(n))),
  isTRUE(all.equal(solve(a), inverse)),
  isTRUE(all.equal(chol2inv(chol(a)), inverse)),
  isTRUE(all.equal(det(a), n + 1)),
  isTRUE(all.equal(eigen(a)$values, values)),
  isTRUE(all.equal(svd(a * 1i)$d, values))
)
x <- 1:n
stopifnot(isTRUE(all.equal(unname(coef(lm(3 + 2 * x ~ x))), c(3, 2))))
