/*
 * See job.h. Nothing here uses a signal handler: we and the keepers block the signals of interest
 * and wait for them. A keeper announces news with SIGCHLD, and takes SIGTERM to mean "kill it all".
 */
#include "cli/ab/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_OUTPUT_BYTES = 1 << 20 };

static sigset_t awaited_signals, original_mask;
static int interrupt_signal, interrupt_count;

void job_catch_interrupts(void)
{
	static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
	struct sigaction action;

	sigemptyset(&awaited_signals);
	for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++)
		if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&awaited_signals, interrupts[i]);
	signal(SIGCHLD, SIG_DFL);
	sigaddset(&awaited_signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &awaited_signals, &original_mask);
}

static int await_signal(const sigset_t *signals, double seconds)
{
	long nanoseconds = (long)(MAX(seconds, 0) * 1e9);
	struct timespec timeout = {nanoseconds / 1000000000, nanoseconds % 1000000000};

	return sigtimedwait(signals, NULL, &timeout);
}

void job_pause(double seconds)
{
	int signal = await_signal(&awaited_signals, seconds);

	if (signal > 0 && signal != SIGCHLD) {
		interrupt_signal = signal;
		interrupt_count++;
	}
}

int job_interrupt_signal(void)
{
	return interrupt_signal;
}

int job_interrupt_count(void)
{
	return interrupt_count;
}

void job_yield_to_interrupt(void)
{
	if (interrupt_signal)
		raise(interrupt_signal);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

double job_clock(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool is_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
	       signal == SIGABRT || signal == SIGSYS || signal == SIGTRAP;
}

static G_GNUC_NORETURN void become_command(struct job *job, char *const *argv,
					   char *const *environment, bool keep_stdout)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	/* Its own group, so that a script's `kill 0` spares the keeper. */
	setpgid(0, 0);
	dup2(null, STDIN_FILENO);
	dup2(keep_stdout ? job->output : null, STDOUT_FILENO);
	dup2(job->output, STDERR_FILENO);
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
	execvpe(argv[0], argv, environment);
	job->outcome->exec_errno = errno;
	_exit(JOB_EXIT_NOT_FOUND);
}

/* Reaps until no descendant is left. */
static void keep(struct job *job, pid_t command, pid_t parent, double started)
{
	struct job_outcome *outcome = job->outcome;
	bool killing = false;
	sigset_t signals;
	int status, fruitless_rounds = 0;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigaddset(&signals, SIGTERM);
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) >= 0;) {
		if (pid == 0) {
			/* What we may not signal, such as a command under sudo, we cannot wait for.
			 */
			if (killing && tree_signal(&job->tree, SIGKILL) == 0 &&
			    ++fruitless_rounds > 10)
				return;
			killing |= await_signal(&signals, killing ? 0.05 : 3600) == SIGTERM;
			continue;
		}
		if (WIFSIGNALED(status) && is_crash(WTERMSIG(status)))
			outcome->crash_signal = WTERMSIG(status);
		if (pid == command) {
			outcome->seconds = job_clock() - started;
			outcome->wait_status = status;
			outcome->ended = true;
			if (getppid() == parent)
				kill(parent, SIGCHLD);
		}
	}
}

static G_GNUC_NORETURN void become_keeper(struct job *job, pid_t parent, char *const *argv,
					  char *const *environment, bool keep_stdout)
{
	/* Out of the terminal's reach: on Ctrl-C we stop the job ourselves, in order. */
	setsid();
	prctl(PR_SET_NAME, "mnthread-keeper");
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	job->tree.root = getpid();

	double started = job_clock();
	pid_t command = fork();

	if (command == 0)
		become_command(job, argv, environment, keep_stdout);
	if (command < 0)
		job->outcome->exec_errno = errno;
	keep(job, command, parent, started);
	getrusage(RUSAGE_CHILDREN, &job->outcome->usage);
	_exit(EXIT_SUCCESS);
}

struct job *job_start(char *const *argv, char *const *environment, bool keep_stdout, GError **error)
{
	g_autofree char *path = NULL;
	int output = g_file_open_tmp("mnthread-output-XXXXXX", &path, error);

	if (output < 0)
		return NULL;
	unlink(path);
	fcntl(output, F_SETFD, FD_CLOEXEC);

	struct job *job = g_new0(struct job, 1);
	pid_t parent = getpid();
	sigset_t all, before;

	job->output = output;
	job->outcome = mmap(NULL, sizeof(*job->outcome), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	/* The keeper is born with everything blocked, so no early SIGTERM is lost. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	job->tree.root = job->outcome == MAP_FAILED ? -1 : fork();
	if (job->tree.root == 0)
		become_keeper(job, parent, argv, environment, keep_stdout);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (job->tree.root > 0)
		return job;
	(void)problem(error, "cannot start %s: %s", argv[0], g_strerror(errno));
	job->gone = true;
	job_free(job);
	return NULL;
}

bool job_gone(struct job *job)
{
	if (!job->gone)
		job->gone = waitpid(job->tree.root, NULL, WNOHANG) != 0;
	return job->gone;
}

bool job_ended(struct job *job)
{
	return job_gone(job) || job->outcome->ended;
}

static char *describe_signal(const char *verb, int signal)
{
	return g_strdup_printf("%s signal %d (%s)", verb, signal, strsignal(signal));
}

char *job_failure(struct job *job)
{
	const struct job_outcome *outcome = job->outcome;
	bool ended = job_ended(job);

	if (outcome->crash_signal)
		return describe_signal("crashed with", outcome->crash_signal);
	if (!ended)
		return NULL;
	if (outcome->exec_errno)
		return g_strdup_printf("could not be started: %s", g_strerror(outcome->exec_errno));
	if (!outcome->ended)
		return g_strdup("was lost, as the process that watched it was killed");
	if (WIFSIGNALED(outcome->wait_status))
		return describe_signal("was killed by", WTERMSIG(outcome->wait_status));
	if (outcome->wait_status != 0)
		return g_strdup_printf("exited with status %d", WEXITSTATUS(outcome->wait_status));
	return NULL;
}

static void kill_job(struct job *job)
{
	if (job->gone)
		return;
	kill(job->tree.root, SIGTERM);
	waitpid(job->tree.root, NULL, 0);
	job->gone = true;
}

bool job_stop(struct job *job, double seconds)
{
	double deadline = job_clock() + seconds;
	int interrupts_before = interrupt_count;

	if (!job_gone(job))
		tree_signal(&job->tree, SIGTERM);
	while (!job_gone(job) && job_clock() < deadline && interrupt_count == interrupts_before)
		job_pause(deadline - job_clock());

	bool obeyed = job_gone(job);

	kill_job(job);
	return obeyed;
}

char *job_output(const struct job *job)
{
	struct stat status = {0};
	g_autoptr(GString) text = g_string_sized_new(KEPT_OUTPUT_BYTES);

	fstat(job->output, &status);
	ssize_t got = pread(job->output, text->str, KEPT_OUTPUT_BYTES,
			    MAX(0, status.st_size - KEPT_OUTPUT_BYTES));

	return g_utf8_make_valid(text->str, MAX(got, 0));
}

void job_free(struct job *job)
{
	kill_job(job);
	tree_clear(&job->tree);
	if (job->outcome != MAP_FAILED)
		munmap(job->outcome, sizeof(*job->outcome));
	close(job->output);
	g_free(job);
}
