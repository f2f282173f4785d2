"""Ingestion: folders, buckets, caption tables, uploads and events become rows of the catalog."""
