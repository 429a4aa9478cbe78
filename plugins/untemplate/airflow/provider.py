"""What Airflow lists under its providers."""


def get_provider_info() -> dict[str, object]:
    return {
        "package-name": "untemplate",
        "name": "untemplate",
        "description": "Turn web sites into tables: learn the template, verify every page, repair after a redesign.",
        "operators": [{"integration-name": "untemplate", "python-modules": ["untemplate.airflow.operators"]}],
    }
