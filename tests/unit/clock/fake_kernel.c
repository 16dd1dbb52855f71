/* Linux's four main clocks, kept as it keeps them: one count, its last tick, and one offset. */
#include "tests/unit/clock/units.h"
#include "vdso/clock.h"
#include "vdso/vdso.h"

struct fake_kernel kernel;

static int fake_gettime(clockid_t clock, struct timespec *time)
{
	bool wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
	bool coarse = vdso_is_coarse(clock);

	*time = ns_to_timespec((coarse ? kernel.last_tick : kernel.now) +
			       (wall ? kernel.wall_offset : 0));
	kernel.coarse_reads += coarse;
	kernel.precise_reads += !coarse;
	if (kernel.after_read)
		kernel.after_read(clock);
	return 0;
}

void fake_kernel_install(void)
{
	kernel = (struct fake_kernel){
		.now = 5000 * MS + 123,
		.last_tick = 4997 * MS,
		.wall_offset = 1700000000 * NS_PER_SECOND + 456,
	};
	vdso.clock_gettime = fake_gettime;
}

void fake_kernel_tick(void)
{
	kernel.last_tick = ++kernel.now;
	if (kernel.shown) {
		kernel.shown[0] = ns_to_timespec(kernel.last_tick + kernel.wall_offset);
		kernel.shown[1] = ns_to_timespec(kernel.last_tick);
	}
}

void fake_kernel_step(int64_t ns)
{
	kernel.wall_offset += ns;
	fake_kernel_tick();
}
