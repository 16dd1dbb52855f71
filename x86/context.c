#include "x86/context.h"

#include <string.h>

#include "x86/gate.h"
#include "x86/user_memory.h"

enum {
	CONTEXT_HAS_XSTATE_AND_SS = 7, /* UC_FP_XSTATE, UC_SIGCONTEXT_SS, UC_STRICT_RESTORE_SS */
	FLAGS_TRAP = 0x100,
	FLAGS_DIRECTION = 0x400,
	FLAGS_RESUME = 0x10000,
	FLAGS_A_HANDLER_MAY_SET = 0x50dd5,
};

struct signal_frame {
	uintptr_t return_address;
	struct context context;
	siginfo_t info;
};

/* Room is left for the largest extended state, which a handler's return may bring. */
static struct context *place_below(void *top, struct xstate **xstate)
{
	uintptr_t area = ((uintptr_t)top - xstate_size()) & -(uintptr_t)XSTATE_ALIGNMENT;

	*xstate = (struct xstate *)area;
	return (struct context *)area - 1;
}

struct context *context_copy(const struct context *from, void *top)
{
	struct xstate *xstate;
	struct context *context = place_below(top, &xstate);

	*context = *from;
	context->xstate = memcpy(xstate, from->xstate, from->xstate->frame_size);
	return context;
}

static uint64_t segment_selectors(void)
{
	uint64_t cs, ss;

	__asm__("mov %%cs, %0\nmov %%ss, %1" : "=r"(cs), "=r"(ss));
	return cs | ss << 48;
}

struct context *context_capture(const struct regs *regs, void *top)
{
	struct xstate *xstate;
	struct context *context = place_below(top, &xstate);

	*context = (struct context){.flags = CONTEXT_HAS_XSTATE_AND_SS,
				    .regs = *regs,
				    .segments = segment_selectors(),
				    .xstate = xstate};
	context->regs.rcx = regs->rip;
	context->regs.r11 = regs->flags;
	xstate_save(xstate);
	return context;
}

/* A restorer that does nothing but rt_sigreturn is replaced by ours, which saves a trap. */
static uintptr_t return_address_for(uintptr_t restorer)
{
	static const uint64_t load_rt_sigreturn_and_call = 0x0f0000000fc0c748;
	uint64_t code;

	if (user_load64((void *)restorer, &code) && code == load_rt_sigreturn_and_call)
		return (uintptr_t)handler_return;
	return restorer;
}

bool signal_frame_push(struct context *context, const siginfo_t *info, uintptr_t handler,
		       uintptr_t restorer, uintptr_t bottom, uintptr_t top)
{
	struct xstate *xstate = context->xstate;
	uintptr_t area = (top - xstate->frame_size) & -(uintptr_t)XSTATE_ALIGNMENT;
	struct signal_frame *frame = (void *)(((area - sizeof *frame) & -16UL) - 8);
	struct regs *regs = &context->regs;

	context->old_mask = context->mask;
	if ((uintptr_t)frame <= bottom || !user_copy((void *)area, xstate, xstate->frame_size) ||
	    !user_copy(&frame->context, context, sizeof *context) ||
	    !user_copy(&frame->info, info, sizeof *info) ||
	    !user_store64(&frame->context.xstate, area) ||
	    !user_store64(&frame->return_address, return_address_for(restorer)))
		return false;

	regs->rdi = info->si_signo;
	regs->rsi = (long)&frame->info;
	regs->rdx = (long)&frame->context;
	regs->rax = 0;
	regs->rsp = (long)frame;
	regs->rip = (long)handler;
	regs->flags &= ~(long)(FLAGS_TRAP | FLAGS_DIRECTION | FLAGS_RESUME);
	xstate_reset(xstate);
	return true;
}

bool signal_frame_pop(struct context *context)
{
	struct xstate *xstate = context->xstate;
	long flags = context->regs.flags;
	bool readable = user_copy(context, (void *)context->regs.rsp, sizeof *context);
	const struct xstate *saved = context->xstate;

	context->xstate = xstate;
	context->regs.flags = (flags & ~(long)FLAGS_A_HANDLER_MAY_SET) |
			      (context->regs.flags & FLAGS_A_HANDLER_MAY_SET);
	return readable && xstate_import(xstate, saved);
}
