"""Reading and writing photo files. Readers take a file's bytes and know nothing of estimators."""
