pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC vx_sync vx_storage PkgConfig::cmocka m)

# Makes a program and a test of each test_*.c in the calling folder.
function(vx_add_tests library)
  file(GLOB sources CONFIGURE_DEPENDS test_*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${library})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

vx_add_tests(test_support)
target_compile_definitions(test_vectors PRIVATE
  DEFAULT_VECTORS="${PROJECT_SOURCE_DIR}/../shared/vectors/model.json")
set_tests_properties(test_vectors PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
target_link_libraries(test_sorter PRIVATE vx_formats)
target_link_libraries(test_minecraft PRIVATE vx_formats PkgConfig::lz4 PkgConfig::crypto)
target_compile_definitions(test_minecraft PRIVATE
  DEFAULT_CORPUS="${PROJECT_SOURCE_DIR}/../shared/corpus")
foreach(name test_all_or_nothing test_mesh_failures)
  target_link_options(${name} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
endforeach()

add_subdirectory(../sim ../sim)
add_subdirectory(../fuzz ../fuzz)
