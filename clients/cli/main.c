/* voxsync, the command line client. It reaches the server through libvoxsync alone. */
#include "arguments.h"
#include "locate.h"
#include "output.h"

static enum exit_status run(struct invocation *call)
{
    if (call->options[OPTION_HELP]) {
        print_help(call->command);
        return EXIT_OK;
    }
    if (call->options[OPTION_VERSION]) {
        printf("voxsync %s\n", voxsync_version());
        return EXIT_OK;
    }
    json_t *client_file = NULL;
    enum exit_status status = locate_server(call, &client_file);
    call->params = json_object();
    if (status == EXIT_OK)
        status = call->params ? call->command->run(call) : complain(EXIT_FAILED, "out of memory");
    json_decref(call->params);
    json_decref(client_file);
    return status;
}

int main(int argc, char **argv)
{
    /* A message is written in pieces, and should still arrive whole. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    struct invocation call = {0};
    enum exit_status status = read_arguments(argc, argv, &call);
    if (status == EXIT_OK)
        status = run(&call);
    flush_output(&status);
    return (int)status;
}
