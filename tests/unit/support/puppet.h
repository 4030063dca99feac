/* A replica whose server, clock and disk are played by the test. */
#pragma once

#include "support/text.h"
#include "sync/replica/replica.h"

struct puppet {
    struct vx_replica *replica;
    int64_t now_ms, due_ms;
    uint32_t connection;
    struct vx_buf log;     /* A word or two for each event, each ending in a semicolon. */
    struct vx_cause cause; /* The last of a status or a divergence. */
    struct vx_buf file;
};

/* For cmocka: ends each test's `puppet`. */
extern struct puppet puppet;
int puppet_tear_down(void **state);
#define PUPPET_TEST(name) cmocka_unit_test_teardown(name, puppet_tear_down)

/* Fills in what the options lack. It replaces an earlier replica, and keeps the `file`. */
void puppet_start(struct vx_replica_options options);

/* The log since the last call is this, with ' for ". */
void assert_events(const char *expected);

void pass_ms(int64_t ms);
/* Lets time pass until it dials, and says how much. */
int64_t await_dial(void);
/* Also opens the connection, and gives the hello as `say` does. */
const char *greet(void);

/* The server sends this JSON as MessagePack. */
PRINTS_AT(1) void hear(const char *format, ...);
/* The replica's next frame as JSON with ' for ", or "". It lasts until the next call. */
const char *say(void);
void lose_connection(void);
/* Stores all that there is in the `file`. */
void save_all(void);

/* The text is commands with commas between them. */
enum vx_code puppet_submit(uint64_t tag, const char *commands);

/* Its arguments are the user, the revision and the `seq`. */
#define WELCOME                                                                                    \
    "{'type':'welcome','peer':1,'user':'%s','epoch':'e','revision':%d,'seq':%d,'rejected':[],"     \
    "'limits':{'messageBytes':100000,'submitsInFlight':3}}"

/* Answers a hello with a document at revision 1 that has the empty layer "a", and `synced`. */
void admit(const char *user, int seq);
/* Connects and is admitted as "ada", and forgets the events. */
void join(void);
