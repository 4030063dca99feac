#include "command.h"

const struct command commands[] = {
    {"create", "DOC [--preset NAME]", "Create a document", 1, 1, .own_options = 1U << OPTION_PRESET,
     .run = run_create},
    {"list", "", "List the documents", 0, 0, .run = run_list},
    {"info", "DOC", "Show a document's revision and contents", 1, 1, .run = run_info},
    {"submit", "DOC [FILE]", "Submit each line of JSON in FILE or standard input", 1, 2,
     .own_options = 1U << OPTION_CLIENT_ID | 1U << OPTION_GROUP, .run = run_submit},
    {"watch", "DOC", "Print new revisions as JSON Lines", 1, 1, .own_options = 1U << OPTION_EFFECTS,
     .endless = true, .run = run_watch},
    {"call", "DOC METHOD [JSON]", "Send any request and print its result", 2, 3, .run = run_call},
    {0},
};
