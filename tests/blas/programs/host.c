/* A program that knows only the system's BLAS. Its argument names a scenario. */
#include <cblas.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*, int*);
void dgemv_(const char*, const int*, const int*, const double*, const double*, const int*, const double*, const int*, const double*, double*, const int*, size_t);

void xerbla_(const char* name, const int* position, size_t length) {
  printf("own xerbla: %.*s %d\n", (int)length, name, *position);
}

/* Large enough for the backend's threads. */
static int multiplies(void) {
  enum { n = 200 };
  double *a = malloc(sizeof(double) * 2 * n * n), *c = a + n * n;
  for (int k = 0; k < n * n; ++k) a[k] = 1;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, a, n, 0, c, n);
  const int is_right = c[0] == n && c[n * n - 1] == n;
  free(a);
  return is_right;
}

static void* keep_multiplying(void* is_right) {
  for (int k = 0; k < 50; ++k) *(int*)is_right &= multiplies();
  return NULL;
}

static void* multiply_for_ever(void* unused) {
  while (multiplies()) continue;
  _exit(3);
  return unused;
}

int main(int argc, char** argv) {
  const char* scenario = argc > 1 ? argv[1] : "";
  const int one = 1, two = 2;
  double a[] = {4, 1, 1, 3}, x[] = {6, 7}, y[] = {0, 0};
  if (strcmp(scenario, "solve") == 0) {
    int pivots[2], info;
    dgesv_(&two, &one, a, &two, pivots, x, &two, &info);
    printf("%g %g %d\n", x[0], x[1], multiplies());
  } else if (strcmp(scenario, "edges") == 0) {
    const double nan[] = {NAN, NAN, NAN, NAN}, z[] = {1, 2, 3, 4};
    double product[2];
    cblas_zdotc_sub(2, z, 1, z, -1, product);
    cblas_daxpy(2, 1, x, 1, y, 0);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 0, nan, 2, nan, 1, 2, y, 1);
    printf("%g %g %g %g %g %d\n", cblas_ddot(2, x, 0, a, -1), y[0], product[0], product[1], cblas_dasum(2, x, -1), (int)cblas_idamax(2, x, 1));
    dgemv_("n", &two, &two, x, a, &one, x, &one, x, y, &one, 1);
  } else if (strcmp(scenario, "leaves") == 0) {
    pthread_t thread;
    pthread_create(&thread, NULL, multiply_for_ever, NULL);
    multiplies();
    usleep(5000);
  } else if (strcmp(scenario, "scales") == 0) {
    float ones[] = {1, 1};
    cblas_sscal(2, NAN, ones, 1);
    printf("%d\n", isnan(ones[1]) != 0);
  } else {
    pthread_t threads[3];
    int are_right[] = {1, 1, 1, 1};
    for (int k = 0; k < 3; ++k) pthread_create(&threads[k], NULL, keep_multiplying, &are_right[k]);
    are_right[3] = multiplies();
    for (int k = 0, status = 0; k < 10; ++k) {
      if (fork() == 0) _exit(!multiplies());
      wait(&status);
      are_right[3] &= status == 0;
    }
    for (int k = 0; k < 3; ++k) pthread_join(threads[k], NULL);
    printf("%d %d %d %d\n", are_right[0], are_right[1], are_right[2], are_right[3]);
  }
  return 0;
}
