#!/bin/sh -e
# A repository with three versions of the gem tea. It becomes gem's only source.
mkdir -p /srv/gems/gems /srv/tea/bin
cd /srv/tea
echo '#!/usr/bin/ruby' > bin/tea
ruby -rrubygems/package -rrubygems/indexer -e '
  %w[1.0.0 1.1.0 2.0.0.pre].each do |version|
    spec = Gem::Specification.new("tea", version) { |s| s.summary = "Tea"; s.authors = ["muster"]; s.executables = ["tea"] }
    Gem::Package.build(spec, true, false, "/srv/gems/gems/tea-#{version}.gem")
  end
  Gem::Indexer.new("/srv/gems").generate_index'
echo 'def Gem.default_sources = ["file:///srv/gems/"]' >> /usr/lib/ruby/vendor_ruby/rubygems/defaults/operating_system.rb
