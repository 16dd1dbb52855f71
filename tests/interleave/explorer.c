/*
 * A depth-first search over the states of the simulated machine. Each CPU is a coroutine; a step is
 * taken back by restoring its stack and the words that it wrote. States are remembered by a 64-bit
 * hash, so the search needs no bound on preemptions.
 *
 * Only accesses that conflict with another CPU's end a step; a load does not if its CPU holds a
 * lock that every writer holds. Which those are is learnt on the way, and the search starts again
 * until a whole pass has learnt nothing. Likewise a buffered store lands only when another CPU
 * could tell: any earlier moment leads to the same states.
 */
#include "tests/interleave/explorer.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_SIZE = 5 << 10, BUFFER_SLOTS = 24, PLACES = 1 << 12, DEEPEST = 1 << 11 };
enum {
	FIRST_SLOTS = 1 << 12,
	MOST_STATES = 1 << 26,
	STATES_BEFORE_RESTART = 5000,
	MOST_IGNORED = 16,
	MOST_LOCKS = 8
};

struct store {
	void *at;
	uint64_t size, value;
};

static struct cpu {
	_Alignas(16) char stack[STACK_SIZE];
	char *sp;
	void *pc;
	const void *next_access;
	struct store waits_while;
	uint64_t finished, locks, buffered;
	struct store buffer[BUFFER_SLOTS]; /* oldest first */
} cpus[MOST_CPUS], *current;

static const struct scenario *scenario;
static int cpu_count;
static char *explorer_sp;
static bool exploring, learnt;

static uint64_t *seen, memory_hash, cpu_hashes[MOST_CPUS];
static size_t slots, states, endings;

static struct {
	uint64_t *word, old;
} undo[DEEPEST * 8];
static size_t undo_count, undo_of_step;

static struct {
	int cpu;
	void *pc; /* NULL: its oldest buffered store reaches memory */
} path[DEEPEST];
static size_t depth;

static struct {
	uintptr_t start, size;
} ignored[MOST_IGNORED];
static size_t ignored_count;

void swap_stacks(char **save, char *resume);
__asm__(".pushsection .text\nswap_stacks:\n"
	".irp r, rbp, rbx, r12, r13, r14, r15\n push %\\r\n.endr\n"
	"mov %rsp, (%rdi)\n mov %rsi, %rsp\n"
	".irp r, r15, r14, r13, r12, rbx, rbp\n pop %\\r\n.endr\n"
	"ret\n.popsection");
enum { SAVED_REGISTERS = 6 };

static const char *violated;

static _Noreturn void report(void)
{
	for (size_t i = 0; i < depth; i++)
		if (path[i].pc)
			printf("cpu %d at %p\n", path[i].cpu, (char *)path[i].pc - 1);
		else
			printf("cpu %d: its oldest buffered store lands\n", path[i].cpu);
	printf("violated: %s\n", violated);
	exit(1);
}

static void require(bool condition, const char *limit)
{
	if (!condition) {
		puts(limit);
		exit(2);
	}
}

static void end_step(const void *next_access, void *pc)
{
	current->next_access = next_access;
	current->pc = pc;
	swap_stacks(&current->sp, explorer_sp);
}

void violation(const char *condition)
{
	violated = condition;
	if (current)
		end_step(NULL, NULL); /* its stack is too small for printing */
	report();
}

int cpu_index(void)
{
	return current ? (int)(current - cpus) : 0;
}

bool all_cpus_finished(void)
{
	for (int i = 0; i < cpu_count; i++)
		if (!cpus[i].finished)
			return false;
	return true;
}

void ignore_memory(const void *start, size_t size)
{
	require(ignored_count < MOST_IGNORED, "too many ignored ranges");
	ignored[ignored_count].start = (uintptr_t)start;
	ignored[ignored_count++].size = size;
}

static uint64_t mix(uint64_t a, uint64_t b)
{
	unsigned __int128 product =
		(unsigned __int128)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd1b54a32d192ed03U);

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* A bit stands for each lock. */
static uint64_t bit_of(const void *lock)
{
	static const void *locks[MOST_LOCKS];
	size_t i = 0;

	for (; locks[i] && locks[i] != lock; i++)
		require(i + 1 < MOST_LOCKS, "too many locks");
	locks[i] = lock;
	return UINT64_C(1) << i;
}

/* Notes an access, and returns whether another CPU makes a conflicting one anywhere. */
static bool conflicts(const void *at, bool writes)
{
	static struct place {
		const void *at;
		unsigned users;
		uint64_t written_without[MOST_CPUS]; /* locks; 0 if the CPU never writes here */
	} places[PLACES];
	size_t slot = mix((uintptr_t)at, 0) % PLACES;
	int self = cpu_index();

	while (places[slot].at && places[slot].at != at)
		slot = (slot + 1) % PLACES;
	struct place *place = &places[slot];
	uint64_t without = writes ? ~current->locks : 0;
	bool shared = place->users & ~(1U << self), conflict = shared && writes;

	learnt |=
		shared && (!(place->users >> self & 1) || without & ~place->written_without[self]);
	place->at = at;
	place->users |= 1U << self;
	place->written_without[self] |= without;
	for (int other = 0; other < cpu_count; other++)
		conflict |= other != self && place->written_without[other] &&
			    !(current->locks & ~place->written_without[other]);
	return conflict;
}

void memory_will_change(void *at, size_t size)
{
	if (!exploring || (uintptr_t)at - (uintptr_t)cpus < sizeof cpus)
		return;
	for (size_t i = 0; i < ignored_count; i++)
		if ((uintptr_t)at - ignored[i].start < ignored[i].size)
			return;
	for (uint64_t *word = (uint64_t *)((uintptr_t)at & -sizeof *word);
	     (char *)word < (char *)at + size; word++) {
		size_t i = undo_of_step;

		while (i < undo_count && undo[i].word != word)
			i++;
		if (i < undo_count)
			continue;
		require(i < sizeof undo / sizeof *undo, "too many writes in one run");
		undo[undo_count].word = word;
		undo[undo_count++].old = *word;
	}
}

void memory_write(void *at, size_t size, uint64_t value)
{
	memory_will_change(at, size);
	memcpy(at, &value, size);
}

static uint64_t value_seen_by(const struct cpu *cpu, const void *at, size_t size)
{
	uint64_t value = 0;

	for (size_t i = cpu ? cpu->buffered : 0; i--;)
		if (cpu->buffer[i].at == at)
			return cpu->buffer[i].value;
	memcpy(&value, at, size);
	return value;
}

static void land_oldest_store(struct cpu *cpu)
{
	memory_write(cpu->buffer[0].at, cpu->buffer[0].size, cpu->buffer[0].value);
	memmove(cpu->buffer, cpu->buffer + 1, --cpu->buffered * sizeof *cpu->buffer);
	cpu->buffer[cpu->buffered] = (struct store){0};
}

static void land_all_stores(void)
{
	while (current && current->buffered)
		land_oldest_store(current);
}

uint64_t memory_load(const void *at, size_t size, void *pc)
{
	if (current && conflicts(at, false))
		end_step(at, pc);
	return value_seen_by(current, at, size);
}

void memory_store(void *at, size_t size, uint64_t value)
{
	if (current && conflicts(at, true)) {
		require(current->buffered < BUFFER_SLOTS, "a store buffer is full");
		current->buffer[current->buffered++] = (struct store){at, size, value};
	} else {
		memory_write(at, size, value);
	}
}

uint64_t memory_lock(void *at, size_t size, void *pc)
{
	if (current && (conflicts(at, true) || current->buffered))
		end_step(at, pc);
	land_all_stores();
	return value_seen_by(NULL, at, size);
}

void cpu_fence(void)
{
	memory_lock(&cpus[cpu_index()].pc, 1, __builtin_return_address(0));
}

static void wait_while(void *word, uint32_t value, void *pc)
{
	current->waits_while = (struct store){word, sizeof value, value};
	end_step(word, pc);
	current->waits_while = (struct store){0};
}

void cpu_wait_while(const _Atomic uint32_t *word, uint32_t value)
{
	conflicts((void *)word, false);
	wait_while((void *)word, value, __builtin_return_address(0));
}

void cpu_take_lock(_Atomic uint32_t *held)
{
	if (current) {
		conflicts((void *)held, true);
		wait_while((void *)held, true, __builtin_return_address(0));
		land_all_stores();
		current->locks |= bit_of((void *)held);
	}
	memory_write((void *)held, sizeof *held, true);
}

void cpu_release_lock(_Atomic uint32_t *held)
{
	memory_store((void *)held, sizeof *held, false);
	if (current)
		current->locks &= ~bit_of((void *)held);
}

static bool can_run(const struct cpu *cpu)
{
	const struct store *wait = &cpu->waits_while;

	return !cpu->finished &&
	       (!wait->at || value_seen_by(cpu, wait->at, wait->size) != wait->value);
}

static void cpu_main(void)
{
	scenario->cpus[cpu_index()]();
	current->finished = true;
	end_step(NULL, NULL);
}

static void run_step(struct cpu *cpu)
{
	memset(cpu->stack, 0, cpu->sp - cpu->stack); /* leftovers would tell equal states apart */
	current = cpu;
	swap_stacks(&explorer_sp, cpu->sp);
	current = NULL;
	require(!memcmp(cpu->stack, (char[256]){0}, 256), "a CPU's stack is too small");
	/* Before its conflict is known, a store may have overtaken buffered ones. */
	if (violated && !learnt)
		report();
	if (cpu->finished || violated)
		cpu->sp = cpu->stack + STACK_SIZE;
}

static uint64_t hash_of(const struct cpu *cpu)
{
	const uint64_t *end = (const uint64_t *)&cpu->buffer[cpu->buffered];
	uint64_t hash = 0;

	for (const uint64_t *word = (const uint64_t *)cpu->sp; word < end; word++)
		if (*word)
			hash += mix(mix((uintptr_t)word, 0), *word);
	return hash;
}

static uint64_t *slot_for(uint64_t hash)
{
	for (size_t slot = hash & (slots - 1);; slot = (slot + 1) & (slots - 1))
		if (!seen[slot] || seen[slot] == hash)
			return &seen[slot];
}

/* Keeps what the first `kept` slots hold. */
static void resize_seen(size_t size, size_t kept)
{
	uint64_t *old = seen;

	slots = size;
	seen = calloc(slots, sizeof *seen);
	require(seen, "out of memory");
	for (size_t i = 0; i < kept; i++)
		if (old[i])
			*slot_for(old[i]) = old[i];
	free(old);
}

static bool state_is_new(void)
{
	uint64_t hash = memory_hash;

	for (int i = 0; i < cpu_count; i++)
		hash += cpu_hashes[i];
	uint64_t *slot = slot_for(hash);

	if (*slot)
		return false;
	*slot = hash;
	require(++states < MOST_STATES, "too many states");
	if (states > slots / 2)
		resize_seen(slots * 2, slots);
	return true;
}

static void explore(void);

static void try_move(int index, bool lands_store)
{
	struct cpu *cpu = &cpus[index];
	char *live = cpu->sp, saved[(char *)(cpu + 1) - live];
	uint64_t old_memory_hash = memory_hash, old_cpu_hash = cpu_hashes[index];
	size_t first_undo = undo_of_step = undo_count;

	require(depth < DEEPEST, "a run is too long");
	memcpy(saved, live, sizeof saved);
	path[depth].cpu = index;
	path[depth++].pc = lands_store ? NULL : cpu->pc;
	if (lands_store)
		land_oldest_store(cpu);
	else
		run_step(cpu);
	for (size_t i = first_undo; i < undo_count; i++) {
		uint64_t place = mix((uintptr_t)undo[i].word, 0);

		memory_hash += mix(place, *undo[i].word) - mix(place, undo[i].old);
	}
	cpu_hashes[index] = hash_of(cpu);
	if (!violated && state_is_new())
		explore();
	violated = NULL;

	for (; undo_count > first_undo; undo_count--)
		*undo[undo_count - 1].word = undo[undo_count - 1].old;
	memcpy(live, saved, sizeof saved);
	memory_hash = old_memory_hash;
	cpu_hashes[index] = old_cpu_hash;
	depth--;
}

static bool is_about_to_use(const struct cpu *cpu, const void *at)
{
	for (size_t i = 0; i < cpu->buffered; i++)
		if (cpu->buffer[i].at == at)
			return true;
	return cpu->next_access == at;
}

static bool stores_matter(const struct cpu *cpu)
{
	for (size_t i = 0; i < cpu->buffered; i++)
		for (const struct cpu *other = cpus; other < cpus + cpu_count; other++)
			if (other != cpu && is_about_to_use(other, cpu->buffer[i].at))
				return true;
	return false;
}

static void explore(void)
{
	bool at_rest = true;

	if (learnt && states > STATES_BEFORE_RESTART)
		return;
	for (int i = 0; i < cpu_count; i++) {
		bool runs = can_run(&cpus[i]), lands = stores_matter(&cpus[i]);

		if (lands)
			try_move(i, true);
		if (runs)
			try_move(i, false);
		at_rest &= !runs && !lands;
	}
	for (int i = 0; at_rest && i < cpu_count; i++)
		if (cpus[i].buffered) {
			try_move(i, true);
			at_rest = false;
		}
	if (at_rest && !learnt) {
		exploring = false;
		scenario->at_rest();
		exploring = true;
		endings++;
	}
}

static void on_crash(int number)
{
	(void)number;
	violation("no access goes astray");
}

static void catch_crashes(void)
{
	static char stack[64 << 10];

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGSEGV,
		  &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_NODEFER},
		  NULL);
}

/* With no argument, lists the scenarios. Exits with 1 after a violation, and 2 at a limit. */
int main(int argc, char **argv)
{
	for (scenario = scenarios; scenario->name; scenario++)
		if (argc < 2)
			puts(scenario->name);
		else if (strcmp(argv[1], scenario->name) == 0)
			break;
	if (argc < 2)
		return 0;
	require(scenario->name, "no such scenario");
	scenario->set_up();
	for (; cpu_count < MOST_CPUS && scenario->cpus[cpu_count]; cpu_count++) {
		struct cpu *cpu = &cpus[cpu_count];
		void **entry = (void **)(cpu->stack + STACK_SIZE) - 2;

		*entry = cpu_main;
		cpu->sp = (char *)(entry - SAVED_REGISTERS);
		cpu->pc = (char *)scenario->cpus[cpu_count] + 1;
	}
	catch_crashes();
	exploring = true;
	do {
		resize_seen(FIRST_SLOTS, 0);
		states = endings = learnt = 0;
		explore();
	} while (learnt);
	require(endings, "no run ever comes to rest");
	printf("%zu states\n", states);
	return 0;
}
