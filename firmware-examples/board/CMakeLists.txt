# Start-up, the UART and the memory map, as the target `board`.

add_library(board INTERFACE)
target_sources(board INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/board.c")
target_include_directories(board INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(board INTERFACE -O2 -Wall -Wextra -Wpedantic -Werror)
target_link_options(board INTERFACE -nostartfiles "-T${CMAKE_CURRENT_SOURCE_DIR}/board.ld"
  LINKER:--gc-sections,-z,noexecstack -specs=nano.specs -specs=nosys.specs)
