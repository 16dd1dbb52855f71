/*
 * Puts threads in known states for the inspecting commands to find.
 *   known_state SCENE [COUNT]
 * It prints `NAME ID` for each named thread and then `ready`, and exits when its input ends. A
 * thread whose call ends early, or goes wrong, makes it fail. Functions are kept out of line to be
 * found.
 */
#include <sys/epoll.h>
#include <sys/file.h>

#include "preload/mnthread.h"
#include "tests/cases/case.h"

#define FRAME __attribute__((noinline)) static
#define NEVER_RETURNS(call) CHECK(((void)!(call), 0))

enum { READ_FD = 50, EPOLL_FD = 51, BIG_WRITE = 1 << 20, ROUNDS = 100 };

static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t both_hold;
static sem_t never, named, ping, pong;
static pthread_t holder;
static volatile long spins;

struct role {
	const char *name;
	void (*play)(void);
};

FRAME void *play_role(void *argument)
{
	struct role role = *(struct role *)argument;

	OK(pthread_setname_np(pthread_self(), role.name));
	dprintf(1, "%s %d\n", role.name[0] == '"' ? "odd" : role.name, gettid());
	OK(sem_post(&named));
	role.play();
	return argument;
}

static pthread_t cast(const char *name, void (*play)(void))
{
	struct role role = {name, play};
	pthread_t thread = spawn(play_role, (long)&role);

	OK(sem_wait(&named));
	return thread;
}

FRAME void wait_for_ever(void)
{
	NEVER_RETURNS(sem_wait(&never));
}

FRAME void read_a_pipe(void)
{
	char byte;

	NEVER_RETURNS(read(READ_FD, &byte, 1));
}

FRAME void wait_for_events(void)
{
	struct epoll_event event;

	NEVER_RETURNS(epoll_wait(EPOLL_FD, &event, 1, -1));
}

FRAME void sleep_an_hour(void)
{
	NEVER_RETURNS(sleep(3600));
}

FRAME void hold_the_locks(void)
{
	OK(pthread_mutex_lock(&first_lock) || pthread_rwlock_wrlock(&table_lock));
	pthread_barrier_wait(&both_hold);
	NEVER_RETURNS(sem_wait(&never));
}

FRAME void want_the_mutex(void)
{
	NEVER_RETURNS(pthread_mutex_lock(&first_lock));
}

FRAME void want_the_rwlock(void)
{
	NEVER_RETURNS(pthread_rwlock_rdlock(&table_lock));
}

FRAME void join_the_holder(void)
{
	NEVER_RETURNS(pthread_join(holder, NULL));
}

FRAME void wait_pinned(void)
{
	mnthread_pin();
	NEVER_RETURNS(sem_wait(&never));
}

FRAME void lock_a_file(void)
{
	OK(flock(open("/proc/self/exe", O_RDONLY), LOCK_SH));
	NEVER_RETURNS(flock(open("/proc/self/exe", O_RDONLY), LOCK_EX));
}

FRAME void spin_for_ever(void)
{
	for (;;)
		spins = spins + 1;
}

FRAME void work_then_wait(void)
{
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < 200000000)
		burn_ms(5);
	pthread_barrier_wait(&both_hold);
	NEVER_RETURNS(sem_wait(&never));
}

static void scene_waits(void)
{
	int ends[2];

	OK(pipe(ends));
	CHECK(dup2(ends[0], READ_FD) == READ_FD && dup2(epoll_create1(0), EPOLL_FD) == EPOLL_FD);
	holder = cast("holder", hold_the_locks);
	pthread_barrier_wait(&both_hold);
	cast("worked", work_then_wait);
	pthread_barrier_wait(&both_hold);
	cast("reader", read_a_pipe);
	cast("events", wait_for_events);
	cast("sleeper", sleep_an_hour);
	cast("contender", want_the_mutex);
	cast("rw-reader", want_the_rwlock);
	cast("joiner", join_the_holder);
	cast("pinned", wait_pinned);
	cast("flocker", lock_a_file);
	cast("\"\\\033[31m\n\xff", wait_for_ever);
}

static void lock_both(pthread_mutex_t *one, pthread_mutex_t *other)
{
	OK(pthread_mutex_lock(one));
	pthread_barrier_wait(&both_hold);
	NEVER_RETURNS(pthread_mutex_lock(other));
}

FRAME void lock_forwards(void)
{
	lock_both(&first_lock, &second_lock);
}

FRAME void lock_backwards(void)
{
	lock_both(&second_lock, &first_lock);
}

static void scene_deadlock(void)
{
	cast("forwards", lock_forwards);
	cast("backwards", lock_backwards);
	settle();
	cast("bystander", want_the_mutex);
}

static void scene_spin(void)
{
	cast("spinner-1", spin_for_ever);
	cast("spinner-2", spin_for_ever);
	cast("idler", wait_for_ever);
}

static long rounds = -1;

FRAME void serve_ball(void)
{
	for (long i = 0; i != rounds; i++)
		OK(sem_post(&ping) || sem_wait(&pong));
}

FRAME void return_ball(void)
{
	for (long i = 0; i != rounds; i++)
		OK(sem_wait(&ping) || sem_post(&pong));
}

static void scene_rally(void)
{
	pthread_t returner = cast("returner", return_ball);
	pthread_t server = cast("server", serve_ball);

	if (rounds >= 0)
		CHECK(join(returner) && join(server));
}

static void scene_short_rally(void)
{
	rounds = ROUNDS;
	cast("\"\\\033[31m\n\xff", wait_for_ever);
	scene_rally();
}

static int stream[2];

FRAME void write_in_full(void)
{
	static char block[BIG_WRITE];

	for (;;)
		CHECK(write(stream[1], block, sizeof(block)) == sizeof(block));
}

FRAME void drain_stream(void)
{
	drain(stream[0]);
}

static void scene_busy(void)
{
	OK(pipe(stream));
	scene_waits();
	scene_rally();
	cast("writer", write_in_full);
	cast("drainer", drain_stream);
	cast("spinner", spin_for_ever);
}

FRAME void *join_the_crowd(void *unused)
{
	wait_for_ever();
	return unused;
}

FRAME void reach_breakpoint(void)
{
	dprintf(1, "passed the breakpoint\n");
}

static void scene_breakpoint(void)
{
	scene_spin();
	for (int i = 0; i < ROUNDS; i++) /* enough to trap, and then to rewrite the site */
		__asm__ volatile("syscall" : "=a"(spins) : "a"(SYS_getppid) : "rcx", "r11");
	settle();
	join(cast("breaker", reach_breakpoint));
}

FRAME long recurse(long depth)
{
	volatile char frame[256] = {1};

	if (depth % 4 == 0)
		sched_yield();
	return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow(void)
{
	spins = recurse(0);
}

static void scene_overflow(void)
{
	set_limit(RLIMIT_CORE, 0);
	join(cast("overflower", overflow));
}

int main(int argc, char **argv)
{
	static const struct role scenes[] = {
		{"waits", scene_waits},
		{"deadlock", scene_deadlock},
		{"spin", scene_spin},
		{"rally", scene_rally},
		{"short-rally", scene_short_rally},
		{"busy", scene_busy},
		{"breakpoint", scene_breakpoint},
		{"overflow", scene_overflow},
	};

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	set_default_stack_size(256 << 10);
	OK(sem_init(&never, 0, 0) || sem_init(&named, 0, 0) || sem_init(&ping, 0, 0) ||
	   sem_init(&pong, 0, 0) || pthread_barrier_init(&both_hold, NULL, 2));
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (strcmp(argv[1], scenes[i].name) == 0)
			scenes[i].play();
	for (long i = argc > 2 ? strtol(argv[2], NULL, 10) : 0; i > 0; i--)
		spawn(join_the_crowd, 0);
	dprintf(1, "ready\n");
	drain(0);
}
