/* Prints the most multiply-adds that one core does in a microsecond, as separate products and sums in
 * registers, with vectors of BYTES bytes. Build it with -O2 -march=native -ffp-contract=off. */

#include <stdio.h>
#include <time.h>

typedef float Vector __attribute__((vector_size(BYTES)));

enum { SUMS = 12, ROUNDS = 100000, PASSES = 1000 };

#ifdef __aarch64__
#define IN_A_REGISTER(vector) __asm__ volatile("" : "+w"(vector))
#else
#define IN_A_REGISTER(vector) __asm__ volatile("" : "+v"(vector))
#endif

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(void) {
    double most = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        Vector sums[SUMS] = {0}, x = {1}, weights = {1};
        double began = microseconds();
        for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 16
            for (int sum = 0; sum < SUMS; sum++) {
                IN_A_REGISTER(x);
                sums[sum] += x * weights;
                IN_A_REGISTER(weights);
            }
        }
#pragma GCC unroll 16
        for (int sum = 0; sum < SUMS; sum++) {
            IN_A_REGISTER(sums[sum]);
        }
        double rate = (double)ROUNDS * SUMS * (BYTES / sizeof(float)) / (microseconds() - began);
        most = rate > most ? rate : most;
    }
    printf("%.0f\n", most);
}
