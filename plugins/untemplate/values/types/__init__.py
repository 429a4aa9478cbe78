"""One module for each column type, named as in `model.value_type.TypeName`; see `values.column_type`."""
