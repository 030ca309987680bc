-- The stable views, which dbgidx-cache(5) describes. dbgidx itself never reads them.
--
-- "LIMIT -1 OFFSET 0" keeps a subquery whole, so that SQLite indexes it for the join.

CREATE VIEW kernels AS
SELECT build_id, release, arch, banner, substr(ranks, 2, 1) > x'00' AS has_dwarf
FROM image WHERE kind = 0;

CREATE VIEW modules AS
SELECT m.build_id, m.name, m.release, m.arch, m.banner AS vermagic,
  substr(m.ranks, 2, 1) > x'00' AS has_dwarf, k.build_id AS kernel_build_id
FROM image m LEFT JOIN binding ON module = m.id
LEFT JOIN image k ON k.id = coalesce(kernel, (SELECT min(id) FROM image
  WHERE name = 'vmlinux' AND kind = 0 AND release = m.release AND arch = m.arch
  GROUP BY kind HAVING count(*) = 1))
WHERE m.kind = 1;

CREATE VIEW symbols AS
SELECT build_id, i.release, i.name AS module, s.name, c.name AS section,
  place & 0xffffffff AS offset, s.size,
  CASE kind WHEN 0 THEN printf('0x%x', address + (place & 0xffffffff)) END AS address,
  CASE s.flags & 3 WHEN 1 THEN 'function' WHEN 2 THEN 'object' ELSE 'none' END AS type,
  CASE s.flags & 12 WHEN 4 THEN 'global' WHEN 8 THEN 'weak' ELSE 'local' END AS binding
FROM shelf CROSS JOIN symbol s ON s.shelf = shelf.id
CROSS JOIN image i ON i.id = s.image
CROSS JOIN section c ON c.image = i.id AND number = place >> 32;
