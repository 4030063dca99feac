/* Invites and revocations over years, which the clock of a simulation can pass. */
#include "desk.h"
#include "support/check.h"
#include "sync/rules.h"

#define DAY_MS (INT64_C(24) * 3600 * 1000)

static enum vx_code count_rule(void *count, const struct vx_rule_row *row)
{
    (void)row;
    ++*(unsigned *)count;
    return VX_OK;
}

static unsigned rules_on_disk(void)
{
    unsigned count = 0;
    assert_ok(desk.store->read_rules(desk.store, count_rule, &count, &desk.error), &desk.error);
    return count;
}

static void pass_days(int64_t days)
{
    desk.host.now_ms += days * DAY_MS;
    vx_hub_tick(desk.hub);
}

static void invite(void)
{
    call("admin", "invite.create", "'role':'viewer','ttl':86400");
}

static void what_has_lapsed_leaves_memory_and_disk(void **state)
{
    (void)state;
    call_admin("admin", "revoke", "{\"user\":\"eve\"}");
    call_admin("admin", "revoke", "{\"user\":\"bob\",\"ttl\":60}");
    invite();
    assert_int_equal(rules_on_disk(), 3);
    desk_restart(true);
    pass_days(9);
    assert_int_equal(HASH_COUNT(desk.hub->rules), 1);
    assert_int_equal(try_call("eve", "info", " "), VX_UNAUTHORIZED);
    call("bob", "info", " ");
    pass_days(3650);
    assert_int_equal(HASH_COUNT(desk.hub->rules), 0);
    invite();
    assert_int_equal(rules_on_disk(), 1);
}

static void a_document_has_a_thousand_invites(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 999; i++) {
        struct vx_rule *rule = NULL;
        char id[16];
        snprintf(id, sizeof id, "%u", i);
        assert_ok(vx_rule_get(desk.hub, VX_INVITE, id, &rule, &desk.error), &desk.error);
        rule->expires_ms = desk.host.now_ms + DAY_MS;
        *rule->invite = (struct vx_invite){.doc = "world"};
    }
    invite();
    assert_int_equal(try_call("admin", "invite.create", "'role':'viewer','ttl':1"), VX_TOO_LARGE);
    pass_days(1);
    invite();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DESK_TEST(what_has_lapsed_leaves_memory_and_disk),
        DESK_TEST(a_document_has_a_thousand_invites),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
