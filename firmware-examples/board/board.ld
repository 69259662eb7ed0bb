MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(reset)

SECTIONS
{
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))  /* the stack pointer */
    KEEP(*(.vectors))
    *(.text*) *(.rodata*)
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(4) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);
  .bss : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
  /* newlib's printf keeps a heap from here on. graphcam has none. */
  end = ALIGN(8);
}
