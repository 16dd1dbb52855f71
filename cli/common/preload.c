/*
 * The loader ignores a preload that it cannot use and runs the program anyway, which looks like
 * success. So everything that can be checked from the files is checked here beforehand.
 */
#include "cli/common/preload.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/install_paths.h"

#define LIBRARY_STEM "libmnthread.so"
#define LIBRARY_SONAME LIBRARY_STEM ".0"
#define PRELOAD_SEPARATORS " :"

struct binary {
	bool is_elf, is_x86_64, is_shared, has_interpreter;
};

static struct binary examine_binary(const char *path)
{
	struct binary binary = {0};
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (fd < 0)
		return binary;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	if (gelf_getehdr(elf, &header)) {
		binary.is_elf = true;
		binary.is_x86_64 =
			header.e_machine == EM_X86_64 && gelf_getclass(elf) == ELFCLASS64;
		binary.is_shared = header.e_type == ET_DYN;
		for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
			binary.has_interpreter |= segment.p_type == PT_INTERP;
	}
	elf_end(elf);
	close(fd);
	return binary;
}

const char *preload_own_command(void)
{
	return (const char *)getauxval(AT_EXECFN);
}

/* Beside the command is a build tree. The second place follows a prefix that has been moved. */
static char *find_own_library(GError **error)
{
	g_autofree char *command = realpath(preload_own_command(), NULL);
	g_autofree char *beside = command ? g_path_get_dirname(command) : g_strdup(MNTHREAD_BINDIR);
	g_autofree char *in_prefix = g_canonicalize_filename(MNTHREAD_BINDIR_TO_LIBDIR, beside);
	const char *directories[] = {beside, in_prefix, MNTHREAD_LIBDIR};

	for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *path = g_build_filename(directories[i], LIBRARY_SONAME, NULL);

		if (access(path, F_OK) == 0)
			return g_steal_pointer(&path);
	}
	(void)problem(error, "cannot find " LIBRARY_SONAME " in %s or %s; name it with --library",
		      beside, in_prefix);
	return NULL;
}

static bool check_library(const char *path, GError **error)
{
	if (access(path, R_OK) != 0)
		return problem(error, "cannot read the library %s: %s", path, g_strerror(errno));
	if (strpbrk(path, PRELOAD_SEPARATORS))
		return problem(error,
			       "LD_PRELOAD cannot name %s, as the path holds a space or a colon; "
			       "link to it from elsewhere and pass the link to --library",
			       path);
	struct binary binary = examine_binary(path);

	return (binary.is_x86_64 && binary.is_shared) ||
	       problem(error, "%s is not an x86-64 shared library", path);
}

char *preload_find_library(const char *wanted, GError **error)
{
	g_autofree char *path =
		wanted ? g_canonicalize_filename(wanted, NULL) : find_own_library(error);

	return path && check_library(path, error) ? g_steal_pointer(&path) : NULL;
}

char **preload_set(char **environment, const char *library)
{
	const char *old = g_environ_getenv(environment, "LD_PRELOAD");
	g_auto(GStrv) entries = g_strsplit_set(old ? old : "", PRELOAD_SEPARATORS, -1);
	g_autoptr(GString) list = g_string_new(NULL);

	for (char **entry = entries; *entry; entry++)
		if (**entry && !g_str_has_prefix(basename(*entry), LIBRARY_STEM))
			g_string_append_printf(list, ":%s", *entry);
	if (library)
		g_string_append_printf(list, ":%s", library);
	if (list->len == 0)
		return g_environ_unsetenv(environment, "LD_PRELOAD");
	return g_environ_setenv(environment, "LD_PRELOAD", list->str + 1, TRUE);
}

/* The loader distrusts the environment only if exec changes the caller's privileges. */
static const char *privilege_gained(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return NULL;
	if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
		return "is set-user-ID";
	if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
		return "is set-group-ID";
	if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	return NULL;
}

char *preload_obstacle(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	if (!path)
		return NULL;
	struct binary binary = examine_binary(path);
	const char *privilege = privilege_gained(path);

	if (!binary.is_elf)
		return NULL;
	if (!binary.is_x86_64)
		return g_strdup_printf("%s is not an x86-64 program", program);
	if (!binary.has_interpreter)
		return g_strdup_printf(
			"%s is statically linked, so nothing can be preloaded into it", program);
	if (privilege)
		return g_strdup_printf("%s %s, so the loader ignores LD_PRELOAD", program,
				       privilege);
	return NULL;
}
