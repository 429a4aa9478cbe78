from untemplate.testing import check_plugin


def test_it_keeps_the_contract():
    check_plugin("verify", "phrases", {"reject": ["prices are being updated"]})
