/* What the server remembers about access beyond what a token says: invites and revocations.
 *
 * All rules are in memory, so a check never waits. A change takes effect at once, and its maker is
 * answered when it is on disk.
 */
#pragma once

#include <uthash.h>

#include "sync/requests.h"

/* No token lasts longer than this from its `iat`, so no rule has to. */
#define VX_MAX_TOKEN_SECONDS (INT64_C(3650) * 24 * 3600)

/* The first letter of a rule's key. An id or a user follows it. */
enum vx_rule_kind {
    VX_INVITE = 'i',
    VX_REVOKED_TOKEN = 't',
    VX_REVOKED_USER = 'u',
};

struct vx_invite {
    char doc[VX_MAX_DOC_NAME_BYTES + 1]; /* In which it was made. */
    char docs[VX_MAX_NAME_BYTES + 1];
    enum vx_role role;
    int64_t closes_ms, ends_ms; /* For its code, and for its guests' tokens. */
    bool is_revoked, shuts_guests_out;
    struct vx_grant maker;
};

struct vx_rule {
    UT_hash_handle hh;
    char key[1 + VX_MAX_NAME_BYTES + 1];
    int64_t made_ms;
    int64_t expires_ms; /* Then it is forgotten. */
    char user[VX_MAX_NAME_BYTES + 1];
    bool is_lifted; /* The user is let in again, except with a token from before `made_ms`. */
    struct vx_invite invite[]; /* One, in an invite. */
};

/* Names a token or a code without giving it away. */
void vx_access_id(struct vx_str bytes, char id[VX_ID_BYTES + 1]);

/* Leaves the signature out, as base64 has several spellings of it. */
void vx_token_id(struct vx_str token, char id[VX_ID_BYTES + 1]);

/* NULL if there is none. */
struct vx_rule *vx_rule_find(struct vx_hub *hub, enum vx_rule_kind kind, const char *name);

/* Finds it, or adds a blank one. */
enum vx_code vx_rule_get(struct vx_hub *hub, enum vx_rule_kind kind, const char *name,
                         struct vx_rule **rule, struct vx_error *error);

/* Ends what the changed rule shuts out, writes it, and then replies with the hub's `result`.
 * Gives what a vx_server would. */
enum vx_code vx_rule_commit(struct vx_session *session, const struct vx_request *request,
                            const struct vx_rule *rule);

typedef bool vx_rule_test(const struct vx_session *session, const struct vx_rule *rule);
typedef void vx_rule_printer(struct vx_hub *hub, struct vx_rule *rule); /* To its `result`. */

/* Replies with {`key`: [rule, ...]}: those that pass the test, the newest first. */
enum vx_code vx_reply_with_rules(struct vx_session *session, const struct vx_request *request,
                                 const char *key, vx_rule_test *test, vx_rule_printer *print);

void vx_rules_prune(struct vx_hub *hub, int64_t now_ms);

/* VX_UNAUTHORIZED unless what a token says still holds. Brings `expires_ms` forward if it will not
 * hold for that long. */
enum vx_code vx_check_grant(struct vx_hub *hub, struct vx_grant *grant, struct vx_error *error);

/* Cuts off all sessions but `spared`, and drops all stages, whose grants no longer hold. */
void vx_enforce_rules(struct vx_hub *hub, const struct vx_session *spared);
