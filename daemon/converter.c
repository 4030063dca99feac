#include "daemon/converter.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uv.h>

#include "daemon/transfer_query.h"
#include "storage/files.h"

enum {
    CPU_SECONDS = 600,
    SECONDS = 3600,
    GRACE_SECONDS = 5, /* To take back what it has begun. */
    MEMORY_GIB = 2,
    FILE_GIB = 4,
    NICENESS = 10,
    MAX_PRINTED_BYTES = 1 << 20,
    LOOK_MS = 100,
    STACK_BYTES = 64 << 10,
};

struct launch {
    const struct vx_conversion *conversion;
    const char *program;
    char *environment[5];
    int out, fault;
};

/* Runs in the child, on our memory: so it makes only system calls, and leaves no marks of ASan on
 * the stack. The program gets none of our descriptors. */
__attribute__((no_sanitize_address)) static int become_program(void *context)
{
    static const struct {
        unsigned resource;
        rlim_t most;
    } limits[] = {
        {RLIMIT_CPU, CPU_SECONDS},
        {RLIMIT_FSIZE, (rlim_t)FILE_GIB << 30},
        {RLIMIT_CORE, 0},
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ /* Those reserve terabytes. */
        {RLIMIT_DATA, (rlim_t)MEMORY_GIB << 30},
#endif
    };
    struct launch *launch = context;
    /* These fail only where the limit is lower already. */
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        setrlimit(limits[i].resource, &(struct rlimit){limits[i].most, limits[i].most});
    setpriority(PRIO_PROCESS, 0, NICENESS);
    if (dup2(launch->out, STDOUT_FILENO) >= 0 && dup2(launch->out, STDERR_FILENO) >= 0 &&
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 &&
        chdir(launch->conversion->folder) == 0) {
        closefrom(STDERR_FILENO + 1);
        execve(launch->program, launch->conversion->arguments, launch->environment);
    }
    launch->fault = errno;
    return EXIT_FAILURE;
}

/* ThreadSanitizer takes any clone for a fork, and would be blind to this thread's locks from then
 * on. */
#ifdef __SANITIZE_THREAD__
#define SHARING 0
#else
#define SHARING CLONE_VM
#endif

/* Gives an errno. This is how posix_spawn works, which cannot set limits; a fork would hold up the
 * server while its page tables are copied. The secret's variable is not passed on. */
static int spawn(const struct vx_conversion *conversion, const char *program, int out, pid_t *child)
{
    _Alignas(max_align_t) char stack[STACK_BYTES];
    struct launch launch = {conversion, program, .out = out};
    const char *libraries = getenv("LD_LIBRARY_PATH");
    const char *const pairs[][2] = {{"VOXSYNC_URL", conversion->url},
                                    {"VOXSYNC_TOKEN", conversion->token},
                                    {"TMPDIR", "."},
                                    {"LD_LIBRARY_PATH", libraries}};
    for (size_t i = 0; !launch.fault && i < (libraries ? 4 : 3); i++) {
        if (asprintf(&launch.environment[i], "%s=%s", pairs[i][0], pairs[i][1]) < 0) {
            launch.environment[i] = NULL;
            launch.fault = ENOMEM;
        }
    }
    if (!launch.fault) {
        *child =
            clone(become_program, stack + sizeof stack, SHARING | CLONE_VFORK | SIGCHLD, &launch);
        if (*child < 0)
            launch.fault = errno;
        else if (launch.fault)
            waitpid(*child, NULL, 0);
    }
    for (char **variable = launch.environment; *variable; variable++)
        free(*variable);
    return launch.fault;
}

/* Reads until the child has closed its output, and says whether its time ran out. */
static bool attend(const struct vx_conversion *conversion, pid_t child, int in,
                   struct vx_buf *printed)
{
    const uint64_t second_ns = 1000000000;
    uint64_t deadline_ns = uv_hrtime() + SECONDS * second_ns;
    bool is_warned = false;
    for (;;) {
        if (uv_hrtime() >= deadline_ns || (*conversion->cancelled && !is_warned)) {
            kill(child, is_warned ? SIGKILL : SIGTERM);
            is_warned = true;
            deadline_ns = uv_hrtime() + GRACE_SECONDS * second_ns;
        }
        if (poll(&(struct pollfd){.fd = in, .events = POLLIN}, 1, LOOK_MS) <= 0)
            continue;
        char piece[4096];
        ssize_t size = read(in, piece, sizeof piece);
        if (size <= 0)
            return is_warned;
        if (printed->size < MAX_PRINTED_BYTES)
            vx_buf_append(printed, piece, (size_t)size);
    }
}

/* Its line is "voxsync: CODE: MESSAGE", or has no code after a wrong call. */
static enum vx_code read_failure(char *line, struct vx_error *error)
{
    static const char program[] = "voxsync: ";
    line[strcspn(line, "\n")] = '\0';
    line += strncmp(line, program, strlen(program)) == 0 ? strlen(program) : 0;
    struct vx_str name = {line, strcspn(line, ":")};
    for (enum vx_code code = VX_INVALID; code <= VX_STORAGE; code++)
        if (vx_str_is(name, vx_code_name(code)) && strlen(line) > name.size + 2)
            return vx_fail(error, code, "%s", line + name.size + 2);
    /* That line has the server's inner address. */
    if (vx_str_is(name, "unreachable"))
        return vx_fail(error, VX_BUSY, "the server is stopping or overloaded; try again");
    return vx_fail(error, VX_INVALID, "%s", line);
}

enum vx_code vx_convert(const struct vx_conversion *conversion, struct vx_buf *printed,
                        struct vx_error *error)
{
    char self[PATH_MAX];
    size_t size = sizeof self;
    int ends[2], status = 0;
    pid_t child = 0;
    if (uv_exepath(self, &size) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return vx_file_error(error, "run", "voxsync");
    struct vx_path program = vx_path(dirname(self), "voxsync");
    int fault = spawn(conversion, program.text, ends[1], &child);
    close(ends[1]);
    if (fault) {
        close(ends[0]);
        errno = fault;
        return vx_file_error(error, "run", "voxsync, which must lie beside voxsyncd");
    }
    bool is_late = attend(conversion, child, ends[0], printed);
    close(ends[0]);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    vx_buf_append(printed, "", 1);
    VX_TRY(vx_buf_check(printed, error));
    if (status == 0)
        return VX_OK;
    if (is_late || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        return vx_fail(error, VX_TOO_LARGE,
                       "it takes too much time or memory for the server: use the program voxsync");
    if (WIFSIGNALED(status))
        return vx_fail(error, VX_INVALID, "voxsync was ended by signal %d", WTERMSIG(status));
    enum vx_code code = read_failure(printed->bytes, error);
    vx_transfer_query_reword(error);
    return code;
}
