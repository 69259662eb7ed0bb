# Builds the example for Arm's MPS2 AN386. `make run` starts it in QEMU; Ctrl-C ends it.

ROOT     := ../..
GRAPHCAM ?= $(ROOT)/target/release/graphcam
LIBRARY  ?= $(ROOT)/target/firmware/c
MODEL    ?= $(ROOT)/runtime/testdata/tiny-self-test.gcam
MAIN     ?= main.c
FLOAT    ?= hard
BUILD    ?= target/$(FLOAT)

ifeq ($(FLOAT),hard)
  CPU    := -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
  TARGET := cortex-m4
else
  CPU    := -mcpu=cortex-m0 -mfloat-abi=soft
  TARGET := cortex-m0
endif

CFLAGS  := $(CPU) -mthumb -std=c11 -O2 -Wall -Wextra -Wpedantic -Werror
LDFLAGS := -nostartfiles -T ../board/board.ld -Wl,--gc-sections,-z,noexecstack \
           -specs=nano.specs -specs=nosys.specs -u _printf_float

.PHONY: all run

# Everything, each time: it takes a second, and another MODEL is never missed.
all:
	mkdir -p "$(BUILD)"
	"$(GRAPHCAM)" embed "$(MODEL)" --format c --out "$(BUILD)/model.h"
	arm-none-eabi-gcc $(CFLAGS) -I ../board -I "$(BUILD)" -I "$(LIBRARY)/include" "$(MAIN)" ../board/board.c \
	    $(LDFLAGS) -L "$(LIBRARY)/lib/$(TARGET)" -lgraphcam -o "$(BUILD)/firmware.elf"

run: all
	qemu-system-arm -machine mps2-an386 -display none -serial stdio -kernel "$(BUILD)/firmware.elf"
