// Start-up and UART of Arm's MPS2 AN386. On a board of your own, its SDK provides these.

#include "board.h"

#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVISOR REGISTER(0x40004010)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)

enum { SEND = 1 << 0, RECEIVE = 1 << 1 };

extern char data_start[], data_end[], data_in_flash[], bss_start[], bss_end[];
int main(void);

uint8_t board_receive(void) {
    while (!(UART_STATE & RECEIVE)) {
    }
    return (uint8_t)UART_DATA;
}

void board_send(const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        while (UART_STATE & SEND) {
        }
        UART_DATA = bytes[i];
    }
}

int _write(int file, const char *text, int length) {
    (void)file;
    board_send((const uint8_t *)text, (size_t)length);
    return length;
}

static void halt(void) {
    for (;;) {
        __asm__ volatile("wfi");
    }
}

void board_exit(int status) {
    enum { EXIT = 0x18, SUCCESS = 0x20026, FAILURE = 0x20023 };
    register uint32_t call __asm__("r0") = EXIT, reason __asm__("r1") = status ? FAILURE : SUCCESS;
    __asm__ volatile("bkpt 0xAB" : : "r"(call), "r"(reason));
    halt();
}

void reset(void) {
#ifdef __ARM_FP
    COPROCESSOR_ACCESS |= 0xFu << 20;
    __asm__ volatile("dsb\n isb");
#endif
    memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    UART_DIVISOR = 25000000 / 115200;
    UART_CONTROL = SEND | RECEIVE;
    // Empties the receiver. Until this read, QEMU may not notice that it is on.
    (void)UART_DATA;
    board_exit(main());
}

// An RTOS defines these.
void SVC_Handler(void) __attribute__((weak, alias("halt")));
void PendSV_Handler(void) __attribute__((weak, alias("halt")));
void SysTick_Handler(void) __attribute__((weak, alias("halt")));

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    reset, halt, halt, [10] = SVC_Handler, [13] = PendSV_Handler, SysTick_Handler};
