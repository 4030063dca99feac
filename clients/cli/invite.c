/* voxsync invite, invites and uninvite. */
#include <stdlib.h>
#include <string.h>

#include "values.h"

#define LINK_MARK "#invite="

enum {
    DEFAULT_TTL_SECONDS = 7 * 24 * 3600
};

static void describe_link(const json_t *invite)
{
    print_line(text_of(invite, "link"));
}

static void describe_invite(const json_t *invite)
{
    put_inert(stdout, text_of(invite, "id"));
    printf("  %-7s  %-6s  until ", text_of(invite, "state"), text_of(invite, "role"));
    print_time(number_of(invite, "expires"));
    fputs("  for ", stdout);
    put_inert(stdout, text_of(invite, "docs"));
    fputs("  by ", stdout);
    print_line(text_of(invite, "by"));
}

static void describe_invites(const json_t *result)
{
    describe_each(result, "invites", describe_invite);
}

enum exit_status run_invite(const struct invocation *call)
{
    const char *const *options = call->options;
    const char *base = options[OPTION_BASE] ? options[OPTION_BASE] : call->server.url;
    json_t *invite = NULL;
    set_text(call->params, "role", options[OPTION_ROLE] ? options[OPTION_ROLE] : "editor");
    set_text(call->params, "docs", options[OPTION_DOCS]);
    set_number(call->params, "ttl", DEFAULT_TTL_SECONDS);
    TRY(set_seconds(call, "ttl", OPTION_TTL));
    TRY(set_seconds(call, "accessTtl", OPTION_ACCESS_TTL));
    TRY(fetch(call, "invite.create", call->params, &invite));
    int length = (int)strlen(base);
    length -= length && base[length - 1] == '/';
    set_value(invite, "link",
              json_sprintf("%.*s/" LINK_MARK "%s", length, base, text_of(invite, "code")));
    return present(call, invite, describe_link);
}

enum exit_status run_invites(const struct invocation *call)
{
    return request(call, "invite.list", describe_invites);
}

enum exit_status run_uninvite(const struct invocation *call)
{
    const char *mark = strstr(call->operands[1], LINK_MARK);
    set_text(call->params, "id", mark ? mark + strlen(LINK_MARK) : call->operands[1]);
    set_value(call->params, "keepGuests", json_boolean(call->options[OPTION_KEEP_GUESTS]));
    return request(call, "invite.revoke", describe_invite);
}
