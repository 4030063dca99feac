#include "command.h"

#include <limits.h>

#define FILE_OPTIONS (1ULL << OPTION_FORMAT | 1ULL << OPTION_DIMENSION | 1ULL << OPTION_BLOCKS)
#define BOX_OPTIONS (1U << OPTION_MIN | 1U << OPTION_MAX)
#define FILTER_OPTIONS (BOX_OPTIONS | 1U << OPTION_USER | 1U << OPTION_SINCE | 1U << OPTION_UNTIL)

const struct command commands[] = {
    {"create", "DOC [--preset NAME [--terrain SEED]]", "Create a document", 1, 1,
     .own_options = 1U << OPTION_PRESET | 1U << OPTION_TERRAIN, .run = run_create},
    {"list", "", "List the documents", 0, 0, .run = run_list},
    {"info", "DOC", "Show a document's revision and contents", 1, 1, .run = run_info},
    {"submit", "DOC [FILE]", "Submit each line of JSON in FILE or standard input", 1, 2,
     .own_options = 1U << OPTION_CLIENT_ID | 1U << OPTION_GROUP, .run = run_submit},
    {"watch", "DOC", "Print new revisions as JSON Lines", 1, 1, .own_options = 1U << OPTION_EFFECTS,
     .endless = true, .run = run_watch},
    {"call", "DOC METHOD [JSON]", "Send any request and print its result", 2, 3, .run = run_call},
    {"asset", "VERB DOC [ARG...]",
     "Manage atlas images: put FILE, get HASH FILE, list, delete HASH", 2, 4, .run = run_asset},
    {"import", "DOC FILE...", "Add the files' worlds to a document, as one revision", 2, INT_MAX,
     .own_options = FILE_OPTIONS | 1ULL << OPTION_POSITION | 1ULL << OPTION_TEMPLATE,
     .run = run_import},
    {"export", "DOC FILE", "Write a document, or a part of it, to a file", 2, 2,
     .own_options = FILE_OPTIONS | BOX_OPTIONS | 1U << OPTION_AT | 1U << OPTION_LAYER |
                    1ULL << OPTION_ONTO | 1ULL << OPTION_VIEW,
     .run = run_export},
    {"pack", "DOC FILE", "Store any file in a document, as blocks", 2, 2, .run = run_pack},
    {"unpack", "DOC FILE", "Write the file that a document's blocks hold", 2, 2,
     .own_options = 1U << OPTION_AT | 1U << OPTION_LAYER, .run = run_unpack},
    {"log", "DOC", "List revisions, the newest first", 1, 1,
     .own_options = FILTER_OPTIONS | 1U << OPTION_LIMIT, .run = run_log},
    {"blame", "DOC X,Y,Z", "Show who last changed a cell", 2, 2,
     .own_options = 1U << OPTION_LAYER | 1U << OPTION_AT, .run = run_blame},
    {"diff", "DOC POINT [POINT]", "Show what changed since a point, or between two", 2, 3,
     .run = run_diff},
    {"snapshot", "VERB DOC [NAME]", "Manage snapshots; VERB is create, list or delete", 2, 3,
     .run = run_snapshot},
    {"restore", "DOC POINT", "Make a document, or a box of it, as it was", 2, 2,
     .own_options = BOX_OPTIONS | 1U << OPTION_DRY_RUN, .run = run_restore},
    {"revert", "DOC REVISION", "Take one revision back", 2, 2, .own_options = 1U << OPTION_DRY_RUN,
     .run = run_revert},
    {"rollback", "DOC", "Take back what each --user did --since a point", 1, 1,
     .own_options = FILTER_OPTIONS | 1U << OPTION_DRY_RUN, .run = run_rollback},
    {"fork", "DOC NEW [--at POINT]", "Copy a document's content to a new one", 2, 2,
     .own_options = 1U << OPTION_AT, .run = run_fork},
    {"configure", "DOC", "Show or change freezing, snapshots and retention", 1, 1,
     .own_options = 1U << OPTION_FREEZE | 1U << OPTION_UNFREEZE | 1U << OPTION_SNAPSHOT_EVERY |
                    1U << OPTION_RETENTION,
     .run = run_configure},
    {"delete", "DOC", "Hide a document until it is undeleted or purged", 1, 1, .run = run_delete},
    {"undelete", "DOC", "Bring a deleted document back", 1, 1, .run = run_undelete},
    {"purge", "DOC", "Remove a deleted document for good", 1, 1, .run = run_purge},
    {"invite", "DOC", "Print a link that lets people into the editor", 1, 1,
     .own_options = 1ULL << OPTION_ROLE | 1ULL << OPTION_TTL | 1ULL << OPTION_ACCESS_TTL |
                    1ULL << OPTION_DOCS | 1ULL << OPTION_BASE,
     .run = run_invite},
    {"invites", "DOC", "List a document's invites", 1, 1, .run = run_invites},
    {"uninvite", "DOC ID", "Revoke an invite, by its id or its link", 2, 2,
     .own_options = 1ULL << OPTION_KEEP_GUESTS, .run = run_uninvite},
    {"backup", "DIR", "Have the server back itself up to DIR on its machine", 1, 1, .endless = true,
     .is_admin = true, .run = run_backup},
    {"status", "", "Show the server's health and figures; fail unless it is healthy", 0, 0,
     .is_admin = true, .run = run_status},
    {0},
};
