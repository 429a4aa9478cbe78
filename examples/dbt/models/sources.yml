sources:
  - name: bookshop
    config:
      meta:
        external_location: "{{ env_var('UNTEMPLATE_HOME') }}/warehouse/bookshop/current/{name}/*.parquet"
    tables:
      - name: records
        columns:
          - name: title
            data_tests: [unique, not_null]
