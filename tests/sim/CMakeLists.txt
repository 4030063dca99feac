add_library(simulator STATIC client.c client_checks.c desk.c disk.c host.c ledger.c mirror.c sim.c)
target_link_libraries(simulator PUBLIC test_support)
vx_add_tests(simulator)
add_subdirectory(disk)
