// usage: all_reduce COUNT CALLS. Prints the milliseconds of each MPI_Allreduce of COUNT floats into a new buffer.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, count = atoi(argv[1]), calls = atoi(argv[2]);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    float *operand = malloc(count * sizeof *operand);
    for (int i = 0; i < count; i++) operand[i] = 1;
    for (int call = 0; call < calls; call++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        float *result = malloc(count * sizeof *result);
        MPI_Allreduce(operand, result, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0) printf("%f\n", 1e3 * (MPI_Wtime() - start));
        free(result);
    }
    return MPI_Finalize();
}
