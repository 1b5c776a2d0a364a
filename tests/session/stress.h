/*
 * stress.h - many sessions doing random things to one pool.
 */
#pragma once

typedef struct {
    int sessions;
    int servers;
    int steps;   /* that each session takes, at least */
    int seconds; /* for which they go on, at least */
    int seed;
} Stress;

/* On the test's instance. Fails the test on a wrong answer, a strange error or too many servers. */
void stress_run(const Stress *stress);
