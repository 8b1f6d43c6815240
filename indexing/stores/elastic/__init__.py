from tkr_search.indexing.stores.elastic.store import ElasticStore

__all__ = ["ElasticStore"]
