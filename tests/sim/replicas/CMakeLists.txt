add_library(simulated_replicas STATIC
  cases.c edits.c events.c keeper.c link.c picture.c player.c sight.c)
target_include_directories(simulated_replicas PUBLIC ..)
target_link_libraries(simulated_replicas PUBLIC simulator PkgConfig::xxhash)
vx_add_tests(simulated_replicas)
target_link_options(test_replica_faults PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
