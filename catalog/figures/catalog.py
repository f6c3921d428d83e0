class Catalog:
    pass
