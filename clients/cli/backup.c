/* Has the server back itself up. The files never pass through this program. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ask.h"

static void describe_backup(const json_t *backup)
{
    long long docs = number_of(backup, "docs"), replaced = number_of(backup, "replacedFiles");
    printf("backed up %lld document%s to ", docs, plural(docs));
    put_inert(stdout, text_of(backup, "path"));
    printf(": %lld bytes copied, %lld kept\n", number_of(backup, "copiedBytes"),
           number_of(backup, "keptBytes"));
    if (replaced)
        printf("replaced %lld file%s of the earlier backup that differed from the server's\n",
               replaced, plural(replaced));
}

static enum exit_status set_path(const struct invocation *call)
{
    const char *given = call->operands[0];
    if (*given == '/') {
        set_text(call->params, "path", given);
        return EXIT_OK;
    }
    if (!*given)
        return complain(EXIT_WRONG_CALL, "DIR is empty");
    if (voxsync_is_remote(&call->server))
        return complain(EXIT_WRONG_CALL,
                        "the server at %s writes a backup on its own machine: give DIR as an "
                        "absolute path there",
                        call->server.url);
    char here[PATH_MAX], *path = NULL;
    if (!getcwd(here, sizeof here) || asprintf(&path, "%s/%s", here[1] ? here : "", given) < 0)
        return complain(EXIT_FAILED, "cannot make %s absolute: %s", given, strerror(errno));
    set_text(call->params, "path", path);
    free(path);
    return EXIT_OK;
}

enum exit_status run_backup(const struct invocation *call)
{
    json_t *backup = NULL;
    TRY(set_path(call));
    TRY(fetch(call, "backup", call->params, &backup));
    /* Loopback may lead to a container or through a tunnel. */
    if (voxsync_is_remote(&call->server) ||
        (access(text_of(call->params, "path"), F_OK) != 0 && errno == ENOENT))
        note("the backup is on the machine of the server at %s; nothing was downloaded",
             call->server.url);
    return present(call, backup, describe_backup);
}
