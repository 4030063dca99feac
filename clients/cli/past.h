/* Finds the revision that a point in the past stands for: a revision, a snapshot or a time. */
#pragma once

#include "ask.h"

enum point_use {
    POINT_STATE, /* The document as it was then. */
    POINT_GOAL,  /* The same, but not at a time before its first revision, when it was empty. */
    POINT_UNTIL, /* The last revision up to then, whether or not it is kept. */
    POINT_SINCE, /* The first revision that may be from then on. */
    /* The same, but a time that pruned revisions may follow stays a time, for the server to judge.
     */
    POINT_ALL_SINCE,
};

/* Leaves `*revision` as it is if `point` is NULL. */
enum exit_status find_point(const struct invocation *call, const char *point, enum point_use use,
                            long long *revision);

/* Sets `key` in `call->params` to that revision, unless `point` is NULL. */
enum exit_status set_point(const struct invocation *call, const char *key, const char *point,
                           enum point_use use);

/* Above every revision. The server takes a number from here on for a time. */
#define LATEST (1LL << 40)

struct logged {
    long long revision; /* 0 if the history has none. */
    long long time_ms;
    char action[32];  /* Its first. */
    long long oldest; /* The first revision that is kept, if any were pruned. */
};

/* The newest revision up to `last`. */
enum exit_status find_logged(const struct invocation *call, long long last, struct logged *found);
