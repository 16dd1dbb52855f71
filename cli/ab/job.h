/*
 * A job is a command and every process that descends from it.
 *
 * Each job runs under a keeper, a small process of ours that adopts its orphans. So a server that
 * daemonises is still measured and stopped, its usage is never mixed with the load's, and the job
 * dies with us even if we get SIGKILL. Process groups were rejected because setsid() leaves them,
 * and cgroups because most users cannot create one.
 */
#ifndef MN_CLI_AB_JOB_H
#define MN_CLI_AB_JOB_H

#include <stdatomic.h>
#include <sys/resource.h>

#include "cli/ab/tree.h"
#include "cli/common/problem.h"

/* The status with which a shell says that there is no such command. */
enum { JOB_EXIT_NOT_FOUND = 127 };

/* In memory shared with the keeper, which writes it. */
struct job_outcome {
	atomic_bool ended; /* the command's own process; publishes the next three */
	int wait_status;
	int exec_errno;
	double seconds;
	atomic_int crash_signal; /* of any process that the keeper reaped */
	struct rusage usage;	 /* of the whole job; valid once it is gone */
};

struct job {
	struct tree tree; /* its root is the keeper */
	struct job_outcome *outcome;
	int output; /* an unlinked file */
	bool gone;
};

/* From here on, SIGINT and its kin are noted by job_pause() instead of ending this process. */
void job_catch_interrupts(void);

/* Sleeps until some job changes or we are interrupted, for `seconds` at most. */
void job_pause(double seconds);

/* The signal that interrupted us, or 0; and how many times that has happened. */
int job_interrupt_signal(void);
int job_interrupt_count(void);

/* If we were interrupted, dies of that signal, so that a calling script stops too. */
void job_yield_to_interrupt(void);

double job_clock(void);

/* Input is /dev/null. Standard error is kept, and so is standard output if asked for. */
struct job *job_start(char *const *argv, char *const *environment, bool keep_stdout,
		      GError **error);

/* Whether the command's own process has ended, and whether all of its descendants have too. */
bool job_ended(struct job *job);
bool job_gone(struct job *job);

/* How the job has failed so far, as in "exited with status 3", or NULL. */
char *job_failure(struct job *job);

/* Ends what is left of the job. False if SIGTERM was not enough within `seconds`. */
bool job_stop(struct job *job, double seconds);

/* The last mebibyte of the output, as valid UTF-8. */
char *job_output(const struct job *job);

/* Kills what is left. */
void job_free(struct job *job);

typedef struct job job_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_t, job_free)

#endif
