// The board's UART, which is also where printf goes.

#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint8_t board_receive(void);
void board_send(const uint8_t *bytes, size_t count);

// Ends QEMU if it was started with -semihosting, and otherwise halts.
void board_exit(int status);

#ifdef __cplusplus
}
#endif

#endif
