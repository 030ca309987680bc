-- The stable views, which dbgidx-cache(5) describes. dbgidx itself never reads them.
--
-- "LIMIT -1 OFFSET 0" keeps a subquery whole, so that SQLite indexes it for the join.

CREATE VIEW kernels AS
SELECT build_id, release, arch, banner,
  EXISTS (SELECT 1 FROM part WHERE image = id AND part = 1) AS has_dwarf
FROM image WHERE kind = 0;

CREATE VIEW modules AS
SELECT m.build_id, m.name, m.release, m.arch, m.banner AS vermagic,
  EXISTS (SELECT 1 FROM part WHERE image = m.id AND part = 1) AS has_dwarf,
  k.build_id AS kernel_build_id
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
FROM (SELECT name, image, place, size, flags FROM symbol
  WHERE release_id IN (SELECT id FROM release)
  UNION ALL
  SELECT '__pfx_' || name, image, place - (flags >> 5), flags >> 5, flags FROM symbol
  WHERE flags >> 5) s
CROSS JOIN image i ON i.id = s.image
CROSS JOIN section c ON c.image = i.id AND number = place >> 32;

CREATE VIEW aliases AS
SELECT a.build_id, a.release, a.module, a.name, b.name AS alias, a.section, a.offset
FROM symbols a
CROSS JOIN (SELECT build_id, name, section, offset, type FROM symbols LIMIT -1 OFFSET 0) b
USING (build_id, offset, section, type) WHERE a.name != b.name;

CREATE VIEW functions AS
SELECT build_id, i.release, i.name AS module, f.name, f.id AS function_id, path AS file, line
FROM release r CROSS JOIN function f ON f.release_id = r.id CROSS JOIN image i ON i.id = f.image
LEFT JOIN internal_paths p ON p.image = i.id AND p.id = f.file;

CREATE VIEW inline_instances AS
SELECT build_id, release, module, body, instance, parent, name, function_id,
  c.function_name AS caller, o.function_name AS outermost, section, offset, address,
  path AS call_file, call_line
FROM internal_instances n
LEFT JOIN internal_names c
  ON c.image = n.image AND c.id = json_extract(instances, '$[' || parent || '][0]')
LEFT JOIN internal_names o ON o.image = n.image AND o.id = json_extract(instances, '$[0][0]')
LEFT JOIN internal_paths p ON p.image = n.image AND p.id = call_file
WHERE instance > 0;

CREATE VIEW ranges AS
SELECT build_id, release, module, body, instance, n.name, function_id, c.name AS section,
  (place + r.value) & 0xffffffff AS offset,
  json_extract(fields, '$[6][' || (r.key + 1) || ']') AS size,
  CASE kind WHEN 0 THEN printf('0x%x', c.address + ((place + r.value) & 0xffffffff)) END AS address
FROM internal_instances n CROSS JOIN json_each(fields, '$[6]') r
LEFT JOIN section c ON c.image = n.image AND number = (place + r.value) >> 32
WHERE r.key % 2 = 0;

-- What the views above are made of. These may change.

CREATE VIEW internal_names AS
SELECT image, id, name AS function_name FROM function LIMIT -1 OFFSET 0;

CREATE VIEW internal_paths AS SELECT image, id, folder || name AS path FROM file LIMIT -1 OFFSET 0;

CREATE VIEW internal_bodies AS
SELECT id, entry, '[[' || replace(replace(replace(replace(replace(rtrim(hex(instances), 'F'),
  'A', ','), 'B', ',['), 'C', ']],['), 'D', '-'), 'E', ',[0,') || ']]]' AS instances
FROM body;

CREATE VIEW internal_instances AS
SELECT n.*, function_name AS name, c.name AS section, place & 0xffffffff AS offset,
  CASE kind WHEN 0 THEN printf('0x%x', address + (place & 0xffffffff)) END AS address
FROM (SELECT i.id AS image, build_id, release, i.name AS module, kind, json AS instances,
    b.id & 0xffffffff AS body, key AS instance, value AS fields,
    json_extract(value, '$[0]') AS function_id, json_extract(value, '$[1]') AS parent,
    entry + json_extract(value, '$[2]') AS place, json_extract(value, '$[3]') AS call_file,
    json_extract(value, '$[4]') AS call_line
  FROM image i CROSS JOIN internal_bodies b ON b.id BETWEEN i.id << 32 AND (i.id << 32) + 0xffffffff
  CROSS JOIN json_each(b.instances)) n
LEFT JOIN internal_names f ON f.image = n.image AND f.id = function_id
LEFT JOIN section c ON c.image = n.image AND number = place >> 32;
