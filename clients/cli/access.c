/* voxsync peers, kick, revoke, readmit, revocations and audit. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "values.h"

enum {
    MAX_TOKEN_BYTES = 8192,
    ID_BYTES = 32,
    USUAL_LIMIT = 100,
    PAGE_ENTRIES = 1000,
};

static void print_column(const json_t *row, const char *key, const char *absent)
{
    fputs("  ", stdout);
    put_inert(stdout, *text_of(row, key) ? text_of(row, key) : absent);
}

static enum exit_status set_user(const struct invocation *call)
{
    if (call->user_count > 1)
        return complain(EXIT_WRONG_CALL, "%s takes one --user", call->command->name);
    set_text(call->params, "user", call->options[OPTION_USER]);
    return EXIT_OK;
}

static void describe_peer(const json_t *peer)
{
    printf("%lld  ", number_of(peer, "connection"));
    print_time(number_of(peer, "since"));
    const char *const keys[] = {"address", "doc", "role", "tokenId", "user"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        print_column(peer, keys[i], "-");
    if (strcmp(text_of(peer, "name"), text_of(peer, "user")) != 0) {
        putchar(' ');
        print_quoted(text_of(peer, "name"));
    }
    putchar('\n');
}

static void describe_peers(const json_t *result)
{
    describe_each(result, "peers", describe_peer);
}

enum exit_status run_peers(const struct invocation *call)
{
    TRY(set_user(call));
    set_text(call->params, "doc", call->operands[0]);
    return request(call, "peers", describe_peers);
}

static void describe_kick(const json_t *result)
{
    long long count = number_of(result, "kicked");
    printf("ended %lld connection%s\n", count, plural(count));
}

enum exit_status run_kick(const struct invocation *call)
{
    const char *connection = call->options[OPTION_CONNECTION];
    long long number = 0;
    if (connection ? !parse_count(connection, &number) : !call->user_count)
        return complain(EXIT_WRONG_CALL, "expected --user NAME or --connection NUMBER");
    if (connection)
        set_number(call->params, "connection", number);
    TRY(set_user(call));
    set_text(call->params, "doc", call->operands[0]);
    return request(call, "kick", describe_kick);
}

static void describe_revocation(const json_t *row)
{
    print_time(number_of(row, "time"));
    fputs("  until ", stdout);
    print_time(number_of(row, "expires"));
    print_column(row, "tokenId",
                 json_is_true(json_object_get(row, "readmitted")) ? "earlier tokens"
                                                                  : "all tokens");
    print_column(row, "user", "-");
    putchar('\n');
}

static void describe_revocations(const json_t *result)
{
    describe_each(result, "revocations", describe_revocation);
}

enum exit_status run_revoke(const struct invocation *call)
{
    char line[MAX_TOKEN_BYTES + 3] = "";
    const char *given = call->operands[0];
    if (!given == !call->user_count)
        return complain(EXIT_WRONG_CALL, "expected either a token or --user NAME");
    if (given && strcmp(given, "-") == 0) {
        given = fgets(line, sizeof line, stdin) ? line : "";
        line[strcspn(line, "\r\n")] = '\0';
    }
    TRY(set_user(call));
    TRY(set_seconds(call, "ttl", OPTION_TTL));
    set_text(call->params, given && strlen(given) == ID_BYTES ? "tokenId" : "token", given);
    return request(call, "revoke", describe_revocation);
}

enum exit_status run_readmit(const struct invocation *call)
{
    set_text(call->params, "user", call->operands[0]);
    return request(call, "readmit", describe_revocation);
}

enum exit_status run_revocations(const struct invocation *call)
{
    return request(call, "revocations", describe_revocations);
}

static void describe_entry(const json_t *entry)
{
    char *params = json_dumps(json_object_get(entry, "params"), JSON_COMPACT | JSON_ENCODE_ANY);
    print_time(number_of(entry, "time"));
    print_column(entry, "user", "(server)");
    print_column(entry, "doc", "-");
    print_column(entry, "action", "-");
    print_column(entry, "outcome", "-");
    fputs("  ", stdout);
    print_line(params ? params : "");
    free(params);
}

static void describe_entries(const json_t *result)
{
    describe_each(result, "entries", describe_entry);
}

static enum exit_status gather(const struct invocation *call, long long limit, json_t *entries)
{
    for (size_t count = PAGE_ENTRIES; limit > 0 && count == PAGE_ENTRIES; limit -= PAGE_ENTRIES) {
        json_t *result = NULL, *entry;
        set_number(call->params, "limit", MIN(limit, PAGE_ENTRIES));
        TRY(fetch(call, "audit", call->params, &result));
        json_array_foreach(json_object_get(result, "entries"), count, entry) {
            append_value(entries, json_incref(entry));
            set_number(call->params, "before", number_of(entry, "number"));
        }
        json_decref(result);
    }
    return EXIT_OK;
}

enum exit_status run_audit(const struct invocation *call)
{
    /* An admin of one document can read its entries. */
    struct command command = *call->command;
    struct invocation asking = *call;
    command.is_admin = !call->operands[0];
    asking.command = &command;
    long long limit = USUAL_LIMIT;
    TRY(read_limit(call, &limit));
    TRY(set_user(call));
    json_t *log = json_object(), *entries = json_array();
    set_value(log, "entries", entries);
    enum exit_status status = gather(&asking, limit, entries);
    if (status == EXIT_OK)
        return present(call, log, describe_entries);
    json_decref(log);
    return status;
}
