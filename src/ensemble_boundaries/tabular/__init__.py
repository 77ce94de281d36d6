"""Read a user's table into numeric features, in four steps.

1. `files` splits the file into `Cells`.
2. `columns` selects the columns to use by name. Unused columns never affect the result.
3. `schema_inference` infers the type of each used column, which gives the `Schema`.
4. `values` encodes the columns with a schema: the inferred one, or a model file's.

`reader` runs the steps for training, and `prediction_input` for prediction. Where a
wrong guess would change a result, they raise an `InputError` that names the column and
the options that resolve the ambiguity.
"""
