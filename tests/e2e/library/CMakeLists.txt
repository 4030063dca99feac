add_executable(voxsync-puppet puppet.c)
target_link_libraries(voxsync-puppet PRIVATE libvoxsync PkgConfig::jansson)
