/* What a debug build adds: assertions, lock order checks and a perturbed schedule. */
#include "core/text.h"
#include "core/worker.h"

uint64_t perturb_seed;

void assertion_failed(const char *file, int line, const char *condition)
{
	char buffer[256];
	struct text text = TEXT_IN(buffer);

	text_add(&text, "mnthread: ");
	text_add(&text, file);
	text_add(&text, ":");
	text_add_number(&text, line);
	text_add(&text, ": failed: ");
	text_add(&text, condition);
	text_add(&text, "; MNTHREAD_SEED=");
	text_add_number(&text, perturb_seed);
	text_add(&text, "\n");
	sys(SYS_write, 2, buffer, text.length);
	__builtin_trap();
}

void lock_note_taken(enum lock_rank rank)
{
	struct worker *self = this_worker();

	ASSERT(!self->local.in_program);
	ASSERT(self->locks_held >> rank == 0);
	(void)perturb();
	self->locks_held |= 1U << rank;
}

void lock_note_released(enum lock_rank rank)
{
	struct worker *self = this_worker();

	ASSERT(self->locks_held & 1U << rank);
	self->locks_held &= ~(1U << rank);
}

bool perturb(void)
{
	enum { ONE_IN = 16, NAP_ONE_IN = 2048, LONGEST_SPIN = 128 };
	struct worker *self = this_worker();

	if (!perturb_seed)
		return false;
	if (!self->random)
		self->random = perturb_seed + counter_total(COUNT_WORKERS_STARTED) * 0x9e3779b9;
	self->random = self->random * 6364136223846793005U + 1442695040888963407U;
	uint32_t dice = self->random >> 33;

	if (dice % ONE_IN)
		return false;
	if (dice % NAP_ONE_IN == 0)
		back_off(&(unsigned){UINT16_MAX});
	for (uint32_t spins = (dice >> 16) % LONGEST_SPIN; spins; spins--)
		cpu_pause();
	return true;
}
