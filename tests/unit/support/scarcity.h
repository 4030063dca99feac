/* Makes an allocation fail, in a test that is linked with --wrap for malloc, calloc and realloc. */
#pragma once

/* Each of the project's allocations counts this down. The one that brings it to 0 fails. */
extern unsigned allocations_left;
