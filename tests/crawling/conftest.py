from tests.crawling.direct import direct as direct
