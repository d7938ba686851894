/* Arithmetic on tensors. Part of striate.h. */
#pragma once

typedef enum { ST_OP_COPY } st_operation;
