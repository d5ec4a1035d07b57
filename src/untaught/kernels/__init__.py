"""All compiled code: loops over blocks of rows that release the GIL and allocate nothing."""
