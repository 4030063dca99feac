add_library(bad_disk MODULE bad_disk.c)
target_link_libraries(bad_disk PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(bad_disk PROPERTIES C_VISIBILITY_PRESET default)
