/* Makes the program for a seed, plays it, and prints its digest. See program.h. */
#include "tests/differential/program.h"

#include <fcntl.h>
#include <fenv.h>
#include <getopt.h>
#include <inttypes.h>
#include <sys/mman.h>

enum { MOST_STEPS = 160, MOST_OPERATIONS = 64, PROGRESS_LINE = 96 };

struct actor actors[MOST_THREADS];
int actor_count;
__thread struct actor *self;
atomic_ulong shared_sum;

static struct step steps[MOST_STEPS];
static long step_count;
static pthread_barrier_t everyone;
static char (*progress)[PROGRESS_LINE];

static const struct operation *operations[MOST_OPERATIONS];
static bool left_out[MOST_OPERATIONS];
static int operation_count;

static void gather(const struct operation *table)
{
	for (; table->name; table++) {
		MUST(operation_count < MOST_OPERATIONS);
		operations[operation_count++] = table;
	}
}

static void leave_out(char *names)
{
	for (char *name; (name = strtok_r(names, ", ", &names));) {
		int i = 0;
		while (i < operation_count && strcasecmp(name, operations[i]->name) != 0)
			i++;
		if (i == operation_count) {
			fprintf(stderr, "there is no operation '%s'\n", name);
			exit(2);
		}
		left_out[i] = true;
	}
}

/* Each program favours a few operations and lacks others, which finds more than an even mix. */
static void generate(uint64_t random)
{
	long ceilings[MOST_OPERATIONS], total = 0;
	for (int i = 0; i < operation_count; i++) {
		static const int emphasis[] = {0, 0, 0, 1, 1, 1, 2, 12};
		total +=
			operations[i]->weight * emphasis[next_random(&random) % COUNT_OF(emphasis)];
		ceilings[i] = total += i == 0;
	}
	MUST(total > 0);
	actor_count = 2 + next_random(&random) % (next_random(&random) % 2 ? 4 : MOST_THREADS - 1);
	step_count = MOST_STEPS / 4 + next_random(&random) % (MOST_STEPS * 3 / 4);
	for (struct step *step = steps; step < steps + step_count; step++) {
		long draw = next_random(&random) % total;
		int i = 0;
		while (i < operation_count - 1 && ceilings[i] <= draw)
			i++;
		step->operation = left_out[i] ? NULL : operations[i];
		step->seed = next_random(&random);
		int first = next_random(&random) % actor_count;
		step->players[0] = first;
		step->players[1] =
			(first + 1 + next_random(&random) % (actor_count - 1)) % actor_count;
		sem_init(&step->cues[0], 0, 0);
		sem_init(&step->cues[1], 0, 0);
	}
}

static void list(void)
{
	printf("%d threads; thread 0 is the main one\n", actor_count);
	for (long i = 0; i < step_count; i++) {
		const struct operation *operation = steps[i].operation;
		if (!operation)
			continue;
		printf("step %ld: %s by", i + 1, operation->name);
		for (int role = 0; operation->cast != EVERYONE && role <= (operation->cast == PAIR);
		     role++)
			printf(" %d", steps[i].players[role]);
		puts(operation->cast == EVERYONE ? " everyone" : "");
	}
}

static int role_in(const struct step *step)
{
	if (!step->operation)
		return -1;
	if (step->operation->cast == EVERYONE)
		return self->id;
	if (step->players[0] == self->id)
		return 0;
	return step->operation->cast == PAIR && step->players[1] == self->id ? 1 : -1;
}

static void *act(void *actor)
{
	static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
	self = actor;
	int rounding = roundings[whim(COUNT_OF(roundings))];
	pid_t tid = gettid();
	fesetround(rounding);
	self->thread = pthread_self();
	pthread_barrier_wait(&everyone);

	for (long i = 0; i < step_count; i++) {
		if ((self->role = role_in(&steps[i])) < 0)
			continue;
		if (progress)
			snprintf(progress[self->id], PROGRESS_LINE,
				 "thread %d: step %ld, %s, role %d\n", self->id, i + 1,
				 steps[i].operation->name, self->role);
		self->step = &steps[i];
		self->plot = steps[i].seed;
		steps[i].operation->play();
		MUST(self == actor && pthread_equal(pthread_self(), self->thread));
		MUST(gettid() == tid && fegetround() == rounding);
	}
	if (progress)
		progress[self->id][0] = '\0';
	pthread_barrier_wait(&everyone);
	await_noise();
	return actor;
}

static uint64_t play(uint64_t seed)
{
	pthread_t threads[MOST_THREADS];
	prepare_locks();
	prepare_signals();
	pthread_barrier_init(&everyone, NULL, actor_count);
	for (int i = 0; i < actor_count; i++)
		actors[i] = (struct actor){.id = i, .whims = next_random(&seed)};
	int count = actor_count;
	for (int i = 1; i < count; i++)
		MUST(pthread_create(&threads[i], NULL, act, &actors[i]) == 0);
	act(&actors[0]);
	for (int i = 1; i < count; i++) {
		join_expecting(threads[i], &actors[i]);
		record(actors[i].digest);
	}
	verify_locks();
	record(shared_sum);
	return self->digest;
}

/* The file outlives a crash or a hang, and says where each thread was. */
static void keep_progress_in(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
	size_t size = MOST_THREADS * sizeof *progress;
	MUST(fd >= 0 && ftruncate(fd, size) == 0);
	progress = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	MUST(progress != MAP_FAILED && close(fd) == 0);
}

static int usage(void)
{
	fputs("usage: random_program [OPTION...] SEED\n"
	      "  --list           print the steps instead of playing them\n"
	      "  --steps N        stop after step N\n"
	      "  --without A,B    leave these operations out\n"
	      "  --progress FILE  keep each thread's current step there\n"
	      "operations:",
	      stderr);
	for (int i = 0; i < operation_count; i++)
		fprintf(stderr, " %s", operations[i]->name);
	fputc('\n', stderr);
	return 2;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"list", no_argument, NULL, 'l'},
						{"steps", required_argument, NULL, 's'},
						{"without", required_argument, NULL, 'w'},
						{"progress", required_argument, NULL, 'p'},
						{0}};
	gather(thread_operations);
	gather(lock_operations);
	gather(io_operations);
	gather(signal_operations);
	gather(cancel_operations);
	gather(process_operations);

	bool listing = false;
	long last_step = MOST_STEPS;
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		switch (option) {
		case 'l':
			listing = true;
			break;
		case 's':
			last_step = positive_argument(optarg);
			break;
		case 'w':
			leave_out(optarg);
			break;
		case 'p':
			keep_progress_in(optarg);
			break;
		default:
			return usage();
		}
	}
	if (optind != argc - 1)
		return usage();
	uint64_t seed = positive_argument(argv[optind]);
	generate(next_random(&seed));
	if (last_step < step_count)
		step_count = last_step;
	if (listing)
		list();
	else
		printf("%016" PRIx64 "\n", play(seed));
	return 0;
}
