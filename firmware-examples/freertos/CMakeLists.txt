# cmake -B build --toolchain ../board/toolchain.cmake -DFREERTOS_KERNEL=… -DMODEL=../wearable/model

cmake_minimum_required(VERSION 3.15)
project(two_tasks C)

set(FREERTOS_KERNEL "" CACHE PATH "The folder of FreeRTOS-Kernel 11")
set(MODEL "" CACHE PATH "A folder from `graphcam embed --format cmake`, of a model with a skeleton")
add_subdirectory("${MODEL}" model)
add_subdirectory(../board board)

set(port "${FREERTOS_KERNEL}/portable/GCC/ARM_CM4F")
add_executable(two_tasks.elf main.c "${FREERTOS_KERNEL}/tasks.c" "${FREERTOS_KERNEL}/list.c" "${port}/port.c")
target_include_directories(two_tasks.elf PRIVATE . "${FREERTOS_KERNEL}/include" "${port}")
target_link_libraries(two_tasks.elf PRIVATE graphcam::model board)
