/*
 * The string functions that the runtime and its compiler call. libc's use vector registers, which
 * still hold the program's values.
 */
#include "x86/asm.h"

FUNCTION memcpy
	mov %rdi, %rax
	mov %rdx, %rcx
	rep movsb
	ret
END memcpy

FUNCTION memmove
	mov %rdi, %rax
	sub %rsi, %rax
	cmp %rdx, %rax
	jae memcpy
	mov %rdi, %rax
	jmp 2f
1:	movzbl (%rsi, %rdx), %ecx
	mov %cl, (%rdi, %rdx)
2:	sub $1, %rdx
	jae 1b
	ret
END memmove

FUNCTION memset
	mov %rdi, %r8
	mov %esi, %eax
	mov %rdx, %rcx
	rep stosb
	mov %r8, %rax
	ret
END memset

FUNCTION memcmp
LABEL bcmp
	xor %eax, %eax
	xor %ecx, %ecx
1:	cmp %rdx, %rcx
	je 2f
	movzbl (%rdi, %rcx), %eax
	movzbl (%rsi, %rcx), %r8d
	inc %rcx
	sub %r8d, %eax
	jz 1b
2:	ret
END memcmp

FUNCTION strlen
	mov $-1, %rax
1:	inc %rax
	cmpb $0, (%rdi, %rax)
	jne 1b
	ret
END strlen
